#include "hook/model/diagnostic.hpp"

#include <algorithm>
#include <tuple>

#include "base/log.hpp"

namespace koord::hook {
namespace {

struct KindName {
  Diagnostic::Kind kind;
  std::string_view name;
};

constexpr KindName gravest_first[] = {{Diagnostic::Kind::problem, "problem"},
                                      {Diagnostic::Kind::unsupported, "unsupported"},
                                      {Diagnostic::Kind::warning, "warning"},
                                      {Diagnostic::Kind::skipped, "skipped"},
                                      {Diagnostic::Kind::assumed, "assumed"}};

const KindName* row_of(Diagnostic::Kind kind) { return std::ranges::find(gravest_first, kind, &KindName::kind); }

}  // namespace

std::string_view Diagnostic::kind_name() const { return row_of(kind)->name; }

std::string Diagnostic::text() const {
  return fmt::format("{}{}{}{}{}", subject, subject.empty() ? "" : ": ", hook, hook.empty() ? "" : ": ", message);
}

void Diagnostic::log() const {
  switch (kind) {
    case Kind::problem: log::error("{}", text()); break;
    case Kind::unsupported: log::warning("unsupported: {}", text()); break;
    case Kind::warning: log::warning("{}", text()); break;
    case Kind::skipped:
    case Kind::assumed: log::info("{}: {}", kind_name(), text()); break;
  }
}

bool Diagnostic::operator<(const Diagnostic& other) const {
  if (kind != other.kind) return row_of(kind) < row_of(other.kind);
  return std::tie(subject, hook, message) < std::tie(other.subject, other.hook, other.message);
}

bool has_bad_verdict(const Diagnostics& diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.kind == Diagnostic::Kind::problem || diagnostic.kind == Diagnostic::Kind::unsupported;
  });
}

const Diagnostic* first_problem(const Diagnostics& diagnostics) {
  const auto found = std::ranges::find(diagnostics, Diagnostic::Kind::problem, &Diagnostic::kind);
  return found == diagnostics.end() ? nullptr : &*found;
}

}  // namespace koord::hook
