#include "simulate/simulation.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "sim/extender/connect.hpp"
#include "simulate/progress.hpp"

namespace koord::simulate {

void ConfigOptions::add_to(cli::Command command) {
  command.option("--feature-gates", "NAME=BOOL,...", feature_gates, "kube-scheduler's feature gates");
  command.option("--plugin", "FILE.lua", plugin_files, "A script that defines plugins, or wraps existing ones");
}

sim::Config ConfigOptions::decode(const doc::Field& written, kube::Notes& notes) const {
  const sim::Scripts scripts(plugin_files, [](const Error& stall) {
    log::error("{}", stall.what());
    std::_Exit(static_cast<int>(stall.exit_code()));
  });
  sim::ConfigContext context{scripts.plugins()};
  for (const std::string& assignments : feature_gates) context.feature_gates.set(assignments);
  sim::Config config = sim::decode_config(written, context, notes);
  scripts.wrap_plugins(config, notes);
  return config;
}

void Inputs::add_to(cli::Command command) {
  command.option("-f,--file", "PATH", files, "Manifests or a cluster dump: a file, a directory, or - for stdin");
  command.option("--config", "FILE", config_file, "A KubeSchedulerConfiguration");
  config_options.add_to(command);
  command.option("--arrival", "MODE", arrival, "Queue all pods by priority and retry, or give each one verdict in turn")
      .one_of({"together", "one-by-one"});
  command.option("--seed", "N", seed, "Decides how ties fall");
  command.option("--drain", "SELECTOR", drained,
                 "First lose these nodes, and place the pods that controllers make again");
  command.flag("--afresh", afresh, "Take the running pods off their nodes, and place them too");
  command.flag("--allow-extenders", allow_extenders, "Call the configuration's HTTP extenders, except to bind");
  command.flag("--plain", plain, "Use no cache and no vector loop: slower, with the same result");
}

sim::Scenario Inputs::scenario() const {
  sim::Scenario scenario{.afresh = afresh};
  for (const std::string& selector : drained) {
    if (trim(selector).empty()) throw Error::bad_input("is empty, which would select every node", {.field = "--drain"});
    try {
      scenario.drained.push_back(kube::LabelSelector::parse(selector));
    } catch (const Error& error) {
      throw error.within({.field = "--drain"});
    }
  }
  return scenario;
}

kube::LoadOptions Inputs::loading(bool to_write) const {
  return {.keep_documents = to_write || allow_extenders || !config_options.plugin_files.empty()};
}

Written Written::read(const Inputs& inputs, bool to_write) {
  if (inputs.files.empty()) throw Error::bad_input("there is no input", {}, "name nodes and pods with -f PATH");
  Written written;
  written.options.arrival = inputs.arrival == "together" ? sim::Arrival::together : sim::Arrival::one_by_one;
  written.options.ties.seed = inputs.seed;
  // A fault in the config should not wait for a large dump to be read.
  if (!inputs.config_file.empty()) written.configure(inputs, doc::read_file(inputs.config_file).root());
  kube::load_objects(inputs.files, inputs.loading(to_write), written.inventory);
  if (written.inventory.objects_read == 0)
    throw Error::bad_input("holds no objects", {.file = join(inputs.files, ", ")});
  if (inputs.config_file.empty()) written.configure(inputs, written.inventory.scheduler_config.root());
  return written;
}

void Written::configure(const Inputs& inputs, const doc::Field& written_config) {
  config = inputs.config_options.decode(written_config, inventory.notes);
  options.extenders = sim::connect_extenders(config, inputs.allow_extenders, inventory.notes);
}

void run_to_the_end(sim::Experiment& experiment) {
  {
    Progress progress;
    experiment.options.on_progress = [&](std::uint64_t done) {
      progress.show("placing pods", done, experiment.queue.size());
    };
    experiment.finish();
    experiment.options.on_progress = nullptr;
  }
  kube::log_warnings(experiment.run.catalog().inventory().notes);
  kube::log_warnings(experiment.run.world().notes());
}

}  // namespace koord::simulate
