#pragma once

#include "base/output.hpp"
#include "hook/report/observed_node.hpp"

namespace koord::hook {

struct Finding {
  /// `unsupported` costs one feature; `failed` stops the hooks from working at all.
  enum class Status { ok, unsupported, failed };

  std::string name;
  Status status = Status::ok;
  std::string message;
  std::string fix;
};

/// What this node supports. It writes nothing.
std::vector<Finding> examine(const ObservedNode& node, const std::string& nri_socket);

void write_findings_table(Output& out, const std::vector<Finding>& findings);
void write_findings_json(Output& out, const std::vector<Finding>& findings);

}  // namespace koord::hook
