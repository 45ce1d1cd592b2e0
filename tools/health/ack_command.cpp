#include "base/output.hpp"
#include "base/text.hpp"
#include "health/commands.hpp"
#include "health/monitor/state_file.hpp"

namespace koord::health {
namespace {

ExitCode run_ack_command(const std::string& state_path) {
  const std::vector<std::string> faults = StateFile(state_path).acknowledge();
  Output out = Output::to_stdout();
  for (const std::string& fault : faults) out.print("acknowledged: {}\n", printable(fault));
  if (faults.empty()) out.write("this state holds no lasting fault\n");
  out.finish();
  return faults.empty() ? ExitCode::bad_verdict : ExitCode::good;
}

}  // namespace

void define_ack(cli::Command command) {
  const auto state_path = std::make_shared<std::string>();
  command.option("--state", "FILE", *state_path, "The state of the job or daemon that reports the fault").required();
  command.examples({"koordctl health ack --state /run/koordctl/health.json"});
  command.action([state_path] { return run_ack_command(*state_path); });
}

}  // namespace koord::health
