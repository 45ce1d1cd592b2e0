#include "hook/note.hpp"

#include "base/log.hpp"

namespace koord::hook {

std::string_view Note::kind_name() const {
  constexpr std::string_view names[] = {"problem", "unsupported", "warning", "skipped", "assumed"};
  return names[static_cast<int>(kind)];
}

std::string Note::text() const {
  return fmt::format("{}{}{}{}{}", subject, subject.empty() ? "" : ": ", gate, gate.empty() ? "" : ": ", message);
}

void Note::log() const {
  switch (kind) {
    case Kind::problem: return log::error("{}", text());
    case Kind::unsupported: return log::warning("unsupported: {}", text());
    case Kind::warning: return log::warning("{}", text());
    case Kind::skipped:
    case Kind::assumed: return log::info("{}: {}", kind_name(), text());
  }
}

}  // namespace koord::hook
