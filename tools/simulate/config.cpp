#include "doc/read.hpp"
#include "sim/report/effective_config.hpp"
#include "simulate/commands.hpp"
#include "simulate/formats.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct ShowOptions {
  std::string file;
  ConfigOptions config_options;
  bool wrapped = false;
  std::string format = "text";
};

ExitCode show(const ShowOptions& options) {
  kube::Notes notes;
  const doc::Document written = options.file.empty() ? doc::Document() : doc::read_file(options.file);
  const sim::Config config = options.config_options.decode(written.root(), notes);
  kube::log_warnings(notes);
  Output out = Output::to_stdout();
  if (options.wrapped) {
    sim::write_wrapped_config(*writer_for(options.format, out), config);
  } else if (is_structured(options.format)) {
    write_object(out, options.format, "EffectiveConfig", [&](doc::Writer& writer) {
      sim::write_effective_config(writer, config);
      writer.array_member("warnings", notes.texts(kube::Note::Kind::warning));
    });
  } else {
    sim::print_effective_config(out, config);
  }
  out.finish();
  return ExitCode::good;
}

}  // namespace

void define_config(cli::Command command) {
  static ShowOptions options;
  command.option("file", "FILE", options.file, "A KubeSchedulerConfiguration; without one, the default");
  options.config_options.add_to(command);
  command.flag("--wrapped", options.wrapped, "Write it with kube-scheduler-simulator's XWrapped names");
  command.option("-o,--output", "FORMAT", options.format, "The form of the result").one_of({"text", "json", "yaml"});
  command.action([] { return show(options); });
}

}  // namespace koord::simulate
