#include "simulate/tune.hpp"

#include "sim/commands/commands.hpp"
#include "simulate/options.hpp"
#include "simulate/progress.hpp"
#include "simulate/replay_command.hpp"

namespace koord::simulate {

void define_tune(cli::Command command) {
  static Question question;
  static sim::TuneOptions options;
  question.add_to(command);
  question.add_expect_to(command);
  command
      .option("--goal", "placed|nodes|wait|cost", options.goal,
              "What to improve, or else a resource to allocate the most of")
      .required();
  command.output_file("--write-config", options.written_file, "Write the tuned configuration here").required();
  command.option("--budget", "BUDGET", options.budget, "How long to search: runs, such as 500, or a time, such as 10m");
  add_trace_option(command, options.trace_file);
  command.flag("--replay", options.replays, "Make each run a replay over time; --trace and --goal wait imply it");
  command.option("--search-on", "PATH", options.searched_files, "One of several sets of pods, or traces, to search on")
      .several();
  command.option("--report-on", "PATH", options.reported_files, "One of the others, on which the gain is measured")
      .several();
  command.option("--orders", "ORDERS", options.orders, "Whether pods arrive as given, shuffled, or each in turn")
      .one_of({"given", "shuffled", "mixed"});
  command.option("--seeds", "N", options.seeds, "Measure the gain in this many pairs of runs").between(4, 100'000);
  command.option("--keep", "PLUGIN", options.kept_plugins, "Leave this plugin's weight and args as they are");
  command.examples({"koordctl simulate tune -f cluster.json --afresh --goal nodes --budget 200 --write-config new.yaml",
                    "koordctl simulate tune -f cluster.json --trace trace.csv --goal wait --write-config tuned.yaml"});
  command.action([] {
    return question.run([](const auto& common) {
      Progress progress;
      sim::TuneOptions shown = options;
      shown.on_progress = std::bind_front(&Progress::show, &progress);
      return sim::tune(common, shown);
    });
  });
}

}  // namespace koord::simulate
