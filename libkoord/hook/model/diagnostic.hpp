#pragma once

#include <set>
#include <string>
#include <string_view>

namespace koord::hook {

/// Something to tell the operator, other than a change. The JSON lists them as `notes`.
struct Diagnostic {
  enum class Kind {
    problem,      // a hook could not decide, or a pod cannot get what it was promised
    unsupported,  // a pod or the NodeSLO asks for what this node cannot do
    warning,
    skipped,  // left alone on purpose
    assumed,
  };

  Kind kind = Kind::warning;
  std::string subject;  // "pod shop/web"; empty for the node
  std::string hook;
  std::string message;

  std::string_view kind_name() const;
  /// All but the kind.
  std::string text() const;
  void log() const;

  /// The gravest first, and then by their texts.
  bool operator<(const Diagnostic& other) const;
};

/// Each once.
using Diagnostics = std::set<Diagnostic>;

/// Whether any is a problem, or is unsupported.
bool has_bad_verdict(const Diagnostics& diagnostics);
/// Null if there is none.
const Diagnostic* first_problem(const Diagnostics& diagnostics);

}  // namespace koord::hook
