#include "sim/commands/input.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/operators/operators.hpp"
#include "kube/read/dump_age.hpp"
#include "kube/workload_kinds/kind_table.hpp"
#include "sim/commands/autoscaling.hpp"
#include "sim/commands/note_codes.hpp"
#include "sim/config/config.hpp"
#include "sim/config/config_file.hpp"
#include "sim/extender/connect.hpp"
#include "sim/script/scripts.hpp"

namespace koord::sim {
namespace {

std::vector<kube::Edits::Text> texts_of(const char* option, const std::vector<std::string>& values) {
  std::vector<kube::Edits::Text> texts;
  for (const std::string& value : values) texts.push_back({value, {.field = option}});
  return texts;
}

kube::Autoscaling autoscaling_named(std::string_view name) {
  if (name == "min") return kube::Autoscaling::min;
  if (name == "max") return kube::Autoscaling::max;
  return name == "current" ? kube::Autoscaling::current : kube::Autoscaling::bounded;
}

}  // namespace

kube::Notes accepting_notes(const ConfigOptions& options) {
  kube::Notes notes;
  for (const std::string& list : options.assumed_codes) {
    for (const std::string_view word : split(list, ",")) {
      const std::string_view code = trim(word);
      if (std::ranges::count(note_codes(), code) == 0) {
        const std::string hint = did_you_mean(code, note_codes());
        throw Error::bad_input(fmt::format("there is no code \"{}\" to accept", code), {.field = "--assume"},
                               hint.empty() ? "man koordctl-codes lists them" : hint);
      }
      notes.accept(code);
    }
  }
  return notes;
}

kube::ReleaseOptions release_options(const ConfigOptions& options) {
  kube::ReleaseOptions release{.feature_gates = options.feature_gates};
  if (!options.kube_version.empty())
    release.version = kube::parse_version_option("--kube-version", options.kube_version);
  return release;
}

Config read_config(const ConfigOptions& options, const kube::Release& release, const doc::Field& document,
                   kube::Notes& notes) {
  return read_config(Scripts(options.plugin_files, options.on_script_stall), release, document, notes);
}

Config read_config(const Scripts& scripts, const kube::Release& release, const doc::Field& document,
                   kube::Notes& notes) {
  Config config = decode_config(document, {scripts.plugins(), release}, notes);
  scripts.wrap_plugins(config, notes);
  return config;
}

namespace {

Input read_input(const CommonOptions& options, bool writes_objects,
                 const std::function<void(kube::Inventory&)>& after_files) {
  if (!options.ns.empty() && !kube::follows(kube::NameRule::dns_label, options.ns)) {
    throw Error::bad_input("is not the name of a namespace", {.field = "--namespace"});
  }
  Input input;
  for (const std::string& file : options.workload_kind_files)
    input.inventory.workload_kinds.push_back(kube::read_workload_kinds(file));
  input.inventory.autoscaling = autoscaling_named(options.hpa);
  input.inventory.notes = accepting_notes(options);
  input.run_options.arrival = options.arrival == "together" ? Arrival::together : Arrival::one_by_one;
  input.run_options.ties.seed = options.seed;
  input.inventory.tolerates_extended_resources = options.tolerates_extended_resources;
  // Faults in these should not wait for a large dump to be read. But what a config may say depends on the release.
  const kube::ReleaseOptions release = release_options(options);
  const doc::Document config = options.config_file.empty() ? doc::Document() : read_config_file(options.config_file);
  PoolsQuestion* const pools = options.pools_question;
  if (pools != nullptr && pools->objects) {
    input.inventory = *pools->objects;
  } else {
    kube::load_objects(options.files, load_options(options, writes_objects), input.inventory);
    after_files(input.inventory);
    if (pools != nullptr) pools->objects = input.inventory;
  }
  if (pools != nullptr) input.inventory.node_pools = std::make_shared<kube::NodePools>(pools->pools);
  if (options.max_age != Duration::zero()) kube::refuse_old_dump(input.inventory, options.max_age);

  input.choose_release(release);
  input.configure(options, options.config_file.empty() ? input.inventory.scheduler_config.root() : config.root());
  return input;
}

}  // namespace

Input Input::read(const CommonOptions& options, bool writes_objects) {
  if (options.files.empty()) throw Error::bad_input("there is no input", {}, "name nodes and pods with -f PATH");
  return read_input(options, writes_objects, [](const kube::Inventory& inventory) {
    if (const std::optional<Place>& recording = inventory.coverage.recording()) {
      throw Error::bad_input("is a recording, whose pods were never all there at once", *recording,
                             "give it to simulate replay, or take a snapshot without --watch");
    }
  });
}

Input Input::read_with_times(const CommonOptions& options, const std::function<void(kube::Inventory&)>& add_more) {
  return read_input(options, /*writes_objects=*/false, add_more);
}

void Input::choose_release(const kube::ReleaseOptions& options) {
  kube::ChosenRelease chosen = kube::choose_release(options, inventory, inventory.notes);
  inventory.release_reason = std::move(chosen.reason);
  inventory.release = std::move(chosen.release);
  inventory.is_release_named = chosen.is_named;
}

void Input::configure(const CommonOptions& options, const doc::Field& document) {
  config = read_config(options, inventory.release, document, inventory.notes);
  run_options.extenders = connect_extenders(config, options.allow_extenders, inventory.notes);
}

kube::LoadOptions load_options(const CommonOptions& options, bool writes_objects) {
  return {.keep_documents = writes_objects || options.allow_extenders || !options.plugin_files.empty(),
          .ns = options.ns};
}

void Input::edit(const CommonOptions& options, std::vector<std::string> inspected) {
  const kube::Edits edits{.deleted = texts_of("--delete", options.deleted),
                          .pruned = texts_of("--prune", options.pruned),
                          .scaled = texts_of("--scale", options.scaled),
                          .restarted = texts_of("--restart", options.restarted),
                          .ns = options.ns.empty() ? "default" : options.ns,
                          .inspected = std::move(inspected)};
  kube::run_operators(edits, inventory);
  scenario = {.drained = texts_of("--drain", options.drained),
              .loss = loss_named(options.loss),
              .deleted_nodes = kube::apply_edits(edits, inventory),
              .afresh = options.afresh};
}

kube::SettleOptions Input::settle_options() const {
  constexpr std::string_view reading_koordinator_objects[] = {"Coscheduling",        "DeviceShare",      "ElasticQuota",
                                                              "LoadAwareScheduling", "NodeNUMAResource", "Reservation"};
  const bool loses_nodes = !scenario.drained.empty() || !scenario.deleted_nodes.empty();
  kube::SettleOptions options{.any_pod_may_go = loses_nodes,
                              .places_afresh = scenario.afresh,
                              .scope = {.moves_running_pods = loses_nodes || scenario.afresh,
                                        .evicts = !scenario.drained.empty(),
                                        .adds_nodes = inventory.node_pools != nullptr}};
  for (const Profile& profile : config.profiles) {
    for (const ConfiguredPlugin& plugin : profile.plugins) {
      if (std::ranges::count(reading_koordinator_objects, plugin.kind.name) > 0) options.scope.runs_koordinator = true;
    }
  }
  return options;
}

void run_to_rest(Engine& engine, const CommonOptions& options) {
  if (options.on_progress) {
    engine.options().on_progress = [&](std::uint64_t done) { options.on_progress(done, engine.tried_count()); };
  }
  engine.run();
  engine.options().on_progress = nullptr;
}

}  // namespace koord::sim
