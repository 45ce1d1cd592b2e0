// koordctl simulate snapshot: a live cluster as one file that `simulate` reads.

#include "base/log.hpp"
#include "base/text.hpp"
#include "common/kube_options.hpp"
#include "net/snapshot.hpp"

namespace {

using namespace koord;

void log_summary(const net::SnapshotSummary& summary) {
  std::vector<std::string> counts;
  for (const auto& [resource, objects] : summary.counts) counts.push_back(fmt::format("{} {}", resource, objects));
  log::info("read from {}: {}", summary.server, counts.empty() ? "nothing" : join(counts, ", "));
  if (summary.gaps > 0) {
    log::warning(
        "the watch of pods expired {}, so the recording lacks any pod that came and went before it was renewed",
        counted(summary.gaps, "time"));
  }
  if (summary.skipped.empty()) return;
  log::warning("skipped {}: simulate will refuse a verdict that depends on them", join(summary.skipped, ", "));
}

}  // namespace

int main(int argc, char** argv) {
  net::SnapshotOptions options{.kube = {.timeout = std::chrono::minutes(1)}};
  const auto define = [&](cli::Command command) {
    cli::add_cluster_options(command, options.kube);
    command.output_file("--output-file", options.output_file, "Write here, whole or not at all");
    const cli::Option watch =
        command.option("--watch", "DURATION", options.watch, "Record what happens for this long, for simulate replay");
    command.option("--skip", "RESOURCE,...", options.skip, "Leave out what you may not list, such as resourcequotas");
    command.option("--keep-annotation", "PREFIX", options.annotation_prefixes,
                   "Also keep these annotations, for your own plugins");
    command.option("--chunk-size", "N", options.page_size, "How many objects to ask for at a time").between(1, 100000);
    command.examples({"koordctl simulate snapshot --output-file cluster.json",
                      "koordctl simulate snapshot | koordctl simulate -f - -f release.yaml"});
    command.action([&, watch] {
      if (watch.given() && (options.watch < std::chrono::seconds(1) || options.watch > net::longest_watch))
        throw Error::bad_input("must be from 1s to 8760h", {.field = "--watch"});
      const net::SnapshotSummary summary = net::take_snapshot(options);
      log_summary(summary);
      if (summary.failure)
        throw Error::could_not_run("the recording ends early, and is saved up to there: " + summary.failure->message(),
                                   summary.failure->hint());
      return ExitCode::good;
    });
  };
  return cli::run(argc, argv, "koordctl simulate snapshot", "Read a live cluster into one file for simulate", define);
}
