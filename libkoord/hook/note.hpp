#pragma once

#include <compare>
#include <set>
#include <string>
#include <string_view>

namespace koord::hook {

/// Something to tell the operator, other than a change.
struct Note {
  enum class Kind {
    problem,      // a gate could not decide, so the verdict is bad
    unsupported,  // this kernel cannot do what is asked
    warning,
    skipped,  // left alone on purpose
    assumed,
  };

  Kind kind = Kind::warning;
  std::string subject;  // "pod shop/web"; empty for the node
  std::string gate;
  std::string message;

  std::string_view kind_name() const;
  /// All but the kind.
  std::string text() const;
  void log() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in the generated comparison for a pointer.
  auto operator<=>(const Note&) const = default;
};

/// Each once, the gravest first.
using Notes = std::set<Note>;

inline bool has_problem(const Notes& notes) { return !notes.empty() && notes.begin()->kind == Note::Kind::problem; }

}  // namespace koord::hook
