#include "simulate/replay_command.hpp"

#include "sim/commands/replay.hpp"

namespace koord::simulate {

cli::Option add_trace_option(cli::Command command, std::string& file) {
  return command.option("--trace", "FILE", file, "Tasks with their times: a CSV, or a recording of a cluster");
}

void define_replay(cli::Command command) {
  static Question question;
  static std::string trace_file;
  question.add_to(command);
  question.add_expect_to(command);
  add_trace_option(command, trace_file);
  command.examples({"koordctl simulate replay -f cluster.json --trace trace.csv",
                    "koordctl simulate replay -f cluster.json -f release.yaml -o html --output-file replay.html"});
  command.action([] {
    const sim::Trace trace = sim::Trace::read(trace_file);
    return question.run([&](const auto& common) { return sim::replay(common, trace); });
  });
}

}  // namespace koord::simulate
