#include "health/monitor_options.hpp"

#include "common/kube_options.hpp"

namespace koord::health {

void add_monitor_options(cli::Command command, MonitorOptions& options) {
  command.option("--config", "FILE", options.config_path, "Which checks run, and their thresholds");
  command.option("--only", "NAME,...", options.only, "Run just these checks");
  command.option("--root", "DIR", options.root, "Where the node's / is, as in a container");
  command.option("--state", "FILE", options.state_path, "Keep counters and silences here, from one run to the next");
  command.option("--interval", "DURATION", options.interval, "The time from one run of the checks to the next");
  command.option("-f,--file", "PATH", options.files, "Read the Node and its Pods from here");
  cli::add_node_options(command, options.kube);

  cli::Command publishing = command.group("Publishing");
  const cli::Option publish =
      publishing.flag("--publish", options.publish, "Publish the verdict as a Node condition, with events");
  const cli::Option taint =
      publishing.flag("--taint", options.taint, "Also keep new pods off an unhealthy node with a taint").needs(publish);
  publishing.option("--max-tainted", "N[%]", options.max_tainted, "The most nodes that may have the taint")
      .needs(taint);

  cli::Command timing = command.brief_group("Timing");
  timing.option("--timeout", "DURATION", options.timeout, "The deadline for all checks together");
  timing.option("--sample", "DURATION", options.sample_window, "The time between two samples for a rate");
  SweepsInARow& in_a_row = options.sweeps_in_a_row;
  timing.option("--unhealthy-after", "N", in_a_row.to_worsen, "Sweeps in a row before a worse status counts")
      .between(1, 1000);
  timing.option("--healthy-after", "N", in_a_row.to_recover, "Sweeps in a row before a better status counts")
      .between(1, 1000);
  timing.option("--heartbeat", "DURATION", options.heartbeat, "The longest time between writes of the condition")
      .needs(publish);
  timing.option("--kube-refresh", "DURATION", options.refresh, "How long the API server's Node and Pods are reused");
}

}  // namespace koord::health
