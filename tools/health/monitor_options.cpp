#include "health/monitor_options.hpp"

#include "common/kube_options.hpp"

namespace koord::health {

void add_monitor_options(cli::Command command, MonitorOptions& options) {
  command.option("--config", "FILE", options.config_path, "Which checks run, and their thresholds");
  command.option("--only", "NAME,...", options.only, "Run just these checks");
  command.option("--root", "DIR", options.root, "Where the node's files are");
  command.option("-f,--file", "PATH", options.files, "The Node and its Pods");
  command.option("--timeout", "DURATION", options.timeout, "The deadline for all checks together");
  command.option("--sample", "DURATION", options.sample_window, "The time between two samples for a rate");
  command.option("--state", "FILE", options.state_path, "Keep counters here, so that the next run need not wait");
  command.option("--interval", "DURATION", options.interval, "The time from one sweep to the next");
  SweepsInARow& in_a_row = options.sweeps_in_a_row;
  command.option("--unhealthy-after", "N", in_a_row.to_worsen, "Sweeps in a row before a worse status counts")
      .between(1, 1000);
  command.option("--healthy-after", "N", in_a_row.to_recover, "Sweeps in a row before a better status counts")
      .between(1, 1000);
  const cli::Option publish =
      command.flag("--publish", options.publish, "Publish the verdict as a Node condition, with events");
  const cli::Option taint =
      command.flag("--taint", options.taint, "Also keep new pods off an unhealthy node with a taint").needs(publish);
  command.option("--max-tainted", "N[%]", options.max_tainted, "The most nodes that may have the taint").needs(taint);
  command.option("--heartbeat", "DURATION", options.heartbeat, "The longest time between writes of the condition")
      .needs(publish);
  command.option("--kube-refresh", "DURATION", options.refresh, "How long the API server's Node and Pods are reused");
  cli::add_node_options(command, options.kube);
}

}  // namespace koord::health
