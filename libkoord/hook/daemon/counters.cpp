#include "hook/daemon/counters.hpp"

#include "base/prometheus.hpp"

namespace koord::hook {

std::string Counters::text() const {
  Output out = Output::to_memory();
  PrometheusWriter writer(out, "koordctl_hook_");
  const auto add = [&](std::string_view name, const Count& count, std::string_view help) {
    writer.metric(name, help, static_cast<double>(count));
  };
  add("calls_total", calls, "Calls from the runtime that ran the hooks.");
  add("call_problems_total", call_problems, "Calls in which a hook could not decide.");
  add("changes_total", changes, "Values written.");
  add("drifts_total", drifts, "Values written again after someone else had changed them.");
  add("refused_writes_total", refusals, "Writes that failed.");
  add("passes_total", passes, "Passes of the reconciler.");
  add("failed_passes_total", failed_passes, "Passes that could not run.");
  add("input_errors_total", input_errors, "Failed reads of a file or a server.");
  add("stale_inputs", stale_inputs, "Inputs that could not be read at the last try.");
  add("state_in_memory", state_in_memory, "1 while the disk is full, and the journal or the pauses are in memory.");
  add("unenforced_features", unenforced_features, "What the gates or the NodeSLO ask for, and nobody enforces.");
  add("hooks_shared_with_koordlet", hooks_shared_with_koordlet, "Hooks that a koordlet on the node runs too.");
  add("nri_connections_total", nri_connections, "Completed NRI handshakes.");
  add("nri_connected", nri_connected, "1 while the NRI link is up.");
  add("containers_without_variables", containers_without_variables,
      "Containers that lacked their GPU variables or RDMA devices at the last NRI handshake.");
  add("pods", pods, "Pods in the last pass.");
  add("paused_pods", paused_pods, "Names that are paused.");
  add("problems", problems, "Problems in the last pass, such as malformed annotations.");
  add("pending_changes", pending_changes, "Values that still differed after the last pass.");
  add("pass_files_read", files_read, "Files that the last pass compared.");
  writer.metric("pass_seconds", "How long the last pass took.", static_cast<double>(pass_nanoseconds) / 1e9);
  return out.take();
}

}  // namespace koord::hook
