#include "base/output.hpp"
#include "base/text.hpp"
#include "health/commands.hpp"
#include "health/monitor/silencing.hpp"

namespace koord::health {
namespace {

ExitCode run_silence_command(const SilenceOptions& options) {
  const Silence silence = silence_checks(options);
  Output out = Output::to_stdout();
  out.print("{}: {}\n", printable(join(options.checks, ", ")), silence.text());
  out.finish();
  return ExitCode::good;
}

ExitCode run_unsilence_command(const SilenceOptions& options) {
  const Silences ended = unsilence_checks(options.state_path, options.checks);
  Output out = Output::to_stdout();
  for (const auto& [check, silence] : ended)
    out.print("{}: no longer {}\n", printable(check), printable(silence.text()));
  if (ended.empty()) out.write("this state holds no such silence; one in a config is ended there\n");
  out.finish();
  return ended.empty() ? ExitCode::bad_verdict : ExitCode::good;
}

std::shared_ptr<SilenceOptions> add_checks_and_state(cli::Command command) {
  auto options = std::make_shared<SilenceOptions>();
  command.option("checks", "CHECK", options->checks, "The names of the checks").required();
  command.option("--state", "FILE", options->state_path, "The state of the job or daemon that runs them").required();
  return options;
}

}  // namespace

void define_silence(cli::Command command) {
  const std::shared_ptr<SilenceOptions> options = add_checks_and_state(command);
  const cli::Option length = command.option("--for", "DURATION", options->length, "How long the silence lasts");
  command.option("--until", "TIME", options->until, "When it ends, such as 2030-01-31T08:00:00Z").excludes(length);
  command.option("--reason", "TEXT", options->reason, "Why, for whoever reads the reports").required();
  command.flag("--reopen", options->reopens_node, "Also stop the checks from keeping pods away");
  command.examples({"koordctl health silence load5 --for 2h --reason backup --state /run/koordctl/health.json"});
  command.action([options] { return run_silence_command(*options); });
}

void define_unsilence(cli::Command command) {
  const std::shared_ptr<SilenceOptions> options = add_checks_and_state(command);
  command.examples({"koordctl health unsilence load5 --state /run/koordctl/health.json"});
  command.action([options] { return run_unsilence_command(*options); });
}

}  // namespace koord::health
