#include "kube/controllers/size_limits.hpp"
#include "sim/commands/autoscaling.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/replay.hpp"
#include "simulate/heap.hpp"
#include "simulate/options.hpp"
#include "simulate/replay_command.hpp"
#include "simulate/tune.hpp"

namespace koord::simulate {
namespace {

void define_place(cli::Command command) {
  static Question question;
  static sim::PlaceOptions options;
  question.add_to(command, {"annotations"});
  cli::Command advanced = advanced_group(command);
  advanced.option("--prefer", "RESULT", options.prefer_file,
                  "Break ties towards the nodes of an earlier -o json result");
  advanced.flag("--rollout", options.rollout, "Refuse an input in which no manifest meets a workload of the cluster");
  command.option("--explain", "all|NAMESPACE/NAME", options.explained,
                 "Show why a pod or a workload goes where it does, or nowhere");
  const cli::Option steps =
      command.option("--steps", "FILE", options.steps_file, "Make several changes, one after the other");
  question.add_expect_to(command);
  advanced.option("--seeds", "N", options.seeds, "Demand a good verdict with each of N seeds")
      .between(1, 100'000)
      .excludes(steps);
  command.output_file("--write-state", options.state_file, "Save the resulting cluster, for a later -f",
                      &question.files());
  command.examples({"koordctl simulate -f cluster.json -f release.yaml",
                    "koordctl simulate -f cluster.json --drain topology.kubernetes.io/zone=zone-c"});
  command.action([] { return question.run([](const auto& common) { return sim::place(common, options); }); });
}

void define_capacity(cli::Command command) {
  static Question question;
  static sim::CapacityOptions options;
  question.add_to(command);
  const cli::Option copies = command.option(
      "--copies-of", "FILE", options.copies_file,
      "Count how many more copies fit of the Pod or workload in this file, or of the workload NAMESPACE/NAME");
  command.option("--at-least", "N", options.at_least, "Exit with 1 if fewer copies fit")
      .between(0, kube::most_pods)
      .needs(copies);
  command.option("--add-node", "FILE", options.node_file, "Find how many of the Nodes in this file make everything fit")
      .excludes(copies);
  command.option("--survive", "LABEL", options.survived_labels,
                 "Leave room to lose the nodes with any one value of this label");
  command.examples({"koordctl simulate capacity -f cluster.json --copies-of shop/web",
                    "koordctl simulate capacity -f cluster.json -f release.yaml --add-node node.yaml"});
  command.action(
      [] { return question.run([](const auto& common) { return sim::measure_capacity(common, options); }); });
}

void define_diff(cli::Command command) {
  static Question question;
  static sim::DiffOptions options;
  static bool replays = false;
  static std::string trace_file;
  question.add_to(command);
  question.add_expect_to(command);
  command.option("--against", "FILE", options.against_files, "A configuration for the second run, or \"default\"");
  command.option("--against-version", "1.N", options.against_version, "The release of Kubernetes of the second run");
  command.option("--before", "PATH", options.before_files, "Manifests that only the first run gets");
  command.option("--after", "PATH", options.after_files, "Manifests that only the second run gets");
  command.flag("--replay", replays, "Compare two replays over time; --trace implies it");
  add_trace_option(command, trace_file);
  command
      .option("--fail-on", "WHAT", options.fail_on,
              "Exit with 1 on any change, or only if pods fail, are evicted or crowd onto fewer nodes or zones")
      .one_of({"change", "harm"});
  command.examples({"koordctl simulate diff -f cluster.json --against scheduler.yaml",
                    "koordctl simulate diff -f cluster.json --against-version 1.36"});
  command.action([] {
    const sim::Trace trace = sim::Trace::read(trace_file);
    return question.run([&](const auto& common) {
      return replays || !trace_file.empty() ? sim::diff_replays(common, options, trace) : sim::diff(common, options);
    });
  });
}

void define_drill(cli::Command command) {
  static Question question;
  static sim::DrillOptions options;
  question.add_to(command);
  question.add_expect_to(command);
  command.option("--each", "LABEL", options.label, "Lose the nodes of each value of this label in turn").required();
  command
      .option("--fail-on", "WHAT", options.fail_on,
              "Exit with 1 if any pod is harmed, or only if a workload stays down or below its budget")
      .one_of({"harm", "outage"});
  command.examples({"koordctl simulate drill -f cluster.json --each topology.kubernetes.io/zone"});
  command.action([] { return question.run([](const auto& common) { return sim::drill(common, options); }); });
}

void define_upgrade(cli::Command command) {
  static Question question;
  static sim::UpgradeOptions options;
  question.add_to(command);
  question.add_expect_to(command);
  command.option("--nodes", "SELECTOR", options.nodes, "The nodes to replace").required();
  command.option("--surge", "N", options.surge, "How many nodes are replaced at a time").between(0, 100'000);
  command.option("--to", "FILE", options.node_file, "The Node that the new ones are copies of");
  command.examples({"koordctl simulate upgrade -f cluster.json --nodes pool=general --surge 2"});
  command.action([] { return question.run([](const auto& common) { return sim::upgrade(common, options); }); });
}

void define_shrink(cli::Command command) {
  static Question question;
  static sim::ShrinkOptions options;
  question.add_to(command);
  command.option("--now", "TIME", options.now, "The present (default: the newest time in the input)");
  const cli::Option usage = command.option("--usage", "FILE", options.usage_file,
                                           "Take requests from kubectl top pods --containers, or from VPA objects");
  command.option("--margin", "PERCENT", options.margin_percent, "What to add to the measured use")
      .between(0, 1000)
      .needs(usage);
  command.examples({"koordctl simulate shrink -f cluster.json"});
  command.action([] { return question.run([](const auto& common) { return sim::shrink(common, options); }); });
}

void define_pools(cli::Command command) {
  static std::vector<std::string> files;
  static std::string label, output_file = "-";
  command.has_own_manual_page();
  command.option("-f,--file", "PATH", files, "A cluster dump: files, directories, or - for stdin").several();
  command.option("--by", "LABEL", label, "The label that names a node's pool (default: the cloud's own)");
  command.output_file("--output-file", output_file, "Write the pools here, whole or not at all");
  command.examples({"koordctl simulate pools -f cluster.json --by pool --output-file my-pools.yaml"});
  command.action([] {
    Output out = Output::to_file(output_file);
    kube::log_warnings(sim::write_pools(out, files, label));
    out.finish();
    return ExitCode::good;
  });
}

void define_config(cli::Command command) {
  static sim::ConfigOptions options;
  static bool wrapped = false;
  static std::string format = "text", output_file = "-";
  command.has_own_manual_page();
  command.option("file", "FILE", options.config_file, "A KubeSchedulerConfiguration; without one, the default");
  add_config_options(command, options);
  command.flag("--wrapped", wrapped, "Write it with kube-scheduler-simulator's XWrapped names");
  cli::Command verdict = verdict_group(command);
  verdict.option("-o,--output", "FORMAT", format, "The form of the result").one_of({"text", "json", "yaml"});
  verdict.output_file("--output-file", output_file, "Write the result here, whole or not at all");
  command.examples({"koordctl simulate config scheduler.yaml"});
  command.action([] {
    Output out = Output::to_file(output_file);
    const kube::Notes notes = sim::show_config(out, options, sim::format_named(format), wrapped);
    kube::log_warnings(notes);
    out.finish();
    const bool has_warnings = !notes.texts(kube::Note::Kind::warning).empty();
    return options.strict && has_warnings ? ExitCode::bad_verdict : ExitCode::good;
  });
}

void define(cli::Command command) {
  define_place(command);
  define_capacity(command.subcommand("capacity", "Count the pods that still fit, or the nodes that are missing"));
  define_diff(command.subcommand("diff", "Show which pods fare differently after a change"));
  define_drill(command.subcommand("drill", "Lose each zone or node in turn, and rank the damage"));
  define_upgrade(command.subcommand("upgrade", "Replace nodes a few at a time, and see whether that finishes"));
  define_shrink(command.subcommand("shrink", "Find the nodes that could be removed, and what holds the others"));
  define_replay(command.subcommand("replay", "Play pods and Jobs over time, and say how long they wait"));
  define_tune(command.subcommand("tune", "Search for a better scheduler configuration"));
  define_pools(command.subcommand("pools", "Write a NodePools file from the labels of a cluster's nodes"));
  define_config(command.subcommand("config", "Check a configuration, and list the plugins that it runs"));
  // The dispatcher runs it as a binary of its own.
  command.subcommand("snapshot", "Read a live cluster into one file");
}

}  // namespace
}  // namespace koord::simulate

int main(int argc, char** argv) {
  koord::simulate::Question::arguments.assign(argv + 1, argv + argc);
  return koord::simulate::run_on_huge_pages([&] {
    return koord::cli::run(argc, argv, "koordctl simulate",
                           "Work out from files whether pods fit, and whether a release or a drain finishes",
                           koord::simulate::define);
  });
}
