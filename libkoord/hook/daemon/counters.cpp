#include "hook/daemon/counters.hpp"

#include <fmt/core.h>

namespace koord::hook {

std::string Counters::text() const {
  std::string text;
  const auto add = [&](std::string_view name, auto value, std::string_view help) {
    text += fmt::format("# HELP koordctl_hook_{0} {1}\n# TYPE koordctl_hook_{0} {2}\nkoordctl_hook_{0} {3}\n", name,
                        help, name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("calls_total", calls.load(), "Calls from the runtime that ran the gates.");
  add("call_problems_total", call_problems.load(), "Calls in which a gate could not decide.");
  add("changes_total", changes.load(), "Values written.");
  add("drifts_total", drifts.load(), "Values written again after someone else had changed them.");
  add("refused_writes_total", refusals.load(), "Writes that failed.");
  add("passes_total", passes.load(), "Passes of the reconciler.");
  add("failed_passes_total", failed_passes.load(), "Passes that could not run.");
  add("input_errors_total", input_errors.load(), "Failed reads of a file or a server.");
  add("nri_connections_total", nri_connections.load(), "Completed NRI handshakes.");
  add("nri_connected", nri_connected.load(), "1 while the NRI link is up.");
  add("containers_without_variables", containers_without_variables.load(),
      "Containers that lacked their GPU variables at the last NRI handshake.");
  add("pods", pods.load(), "Pods in the last pass.");
  add("paused_pods", paused_pods.load(), "Names that are paused.");
  add("problems", problems.load(), "Problems in the last pass, such as malformed annotations.");
  add("pending_changes", pending_changes.load(), "Values that still differed after the last pass.");
  add("pass_files_read", files_read.load(), "Files that the last pass compared.");
  add("pass_seconds", static_cast<double>(pass_nanoseconds) / 1e9, "How long the last pass took.");
  return text;
}

}  // namespace koord::hook
