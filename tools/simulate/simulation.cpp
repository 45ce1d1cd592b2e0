#include "simulate/simulation.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/load.hpp"
#include "sim/report/result.hpp"
#include "simulate/http_extender.hpp"

namespace koord::simulate {

void ConfigOptions::add_to(cli::Command command) {
  command.option("--feature-gates", "A=true,...", feature_gates, "kube-scheduler's feature gates");
}

sim::ConfigContext ConfigOptions::context() const {
  sim::ConfigContext context;
  for (const std::string& assignments : feature_gates) context.gates.set(assignments);
  return context;
}

void Inputs::add_to(cli::Command command) {
  command.option("-f,--file", "PATH", files, "Manifests or a cluster dump: a file, a directory, or - for stdin");
  command.option("--config", "FILE", config_file, "A KubeSchedulerConfiguration");
  config_options.add_to(command);
  command.option("--arrival", "MODE", arrival, "Queue all pods by priority and retry, or give each one verdict in turn")
      .one_of({"together", "one-by-one"});
  command.option("--seed", "N", seed, "Decides how ties fall");
  command.option("--prefer", "RESULT", prefer_file, "Break ties towards the nodes of an earlier -o json result");
  command.flag("--allow-extenders", allow_extenders, "Call the configuration's HTTP extenders, except to bind");
  command.flag("--plain", plain, "Use no cache and no vector loop: slower, with the same result");
}

const kube::Inventory& Simulation::load(const Inputs& inputs, const Needs& needs) {
  if (inputs.files.empty()) throw Error::bad_input("there is no input", {}, "name nodes and pods with -f PATH");
  // A fault in the config should not wait for a large dump to be read.
  const sim::ConfigContext context = inputs.config_options.context();
  if (!inputs.config_file.empty()) {
    config = sim::Config::decode(doc::read_file(inputs.config_file).root(), context, inventory.notes);
  }
  kube::load_objects(inputs.files, {.keep_documents = needs.documents || inputs.allow_extenders}, inventory);
  if (inventory.objects_read == 0) throw Error::bad_input("holds no objects", {.file = join(inputs.files, ", ")});
  if (inputs.config_file.empty())
    config = sim::Config::decode(inventory.scheduler_config.root(), context, inventory.notes);
  options.extenders = connect_extenders(config, inputs.allow_extenders, inventory.notes);
  if (needs.edit) needs.edit(inventory);
  kube::settle(inventory, needs.settling);
  return inventory;
}

Simulation::Simulation(const Inputs& inputs, const Needs& needs)
    : catalog(load(inputs, needs), inputs.plain ? sim::Path::plain : sim::Path::tuned), cluster(catalog) {
  options.arrival = inputs.arrival == "together" ? sim::Arrival::together : sim::Arrival::one_by_one;
  options.ties.seed = inputs.seed;
  if (!inputs.prefer_file.empty()) {
    options.ties.preferred = sim::read_preferences(doc::read_file(inputs.prefer_file).root(), catalog);
  }
}

void log_warnings(const sim::Scheduler& run) {
  for (const std::string_view warning : run.world().warnings()) log::warning("{}", warning);
}

}  // namespace koord::simulate
