#include "sim/tune/config_settings.hpp"

#include "doc/tree_builder.hpp"
#include "koordinator/keys.hpp"
#include "sim/config/config.hpp"
#include "sim/config/registry.hpp"
#include "sim/plugins/resource_scoring.hpp"

namespace koord::sim::tuning {
namespace {

using doc::Value;

doc::Field written_profile(const Config& config, std::size_t at) {
  const auto profiles = config.document.root()["profiles"].items();
  return profiles.empty() ? doc::Field() : profiles[at];
}

Strategy strategy_in(const doc::Field& block) {
  using enum Strategy::Type;
  const std::string_view type = block["type"].string("");
  if (type != name_of(ratio)) return {type == name_of(most_allocated) ? most_allocated : least_allocated};
  return {ratio, doc::decode_each(block["requestedToCapacityRatio"]["shape"], [](const doc::Field& point) {
            return ShapePoint{point["utilization"].integer(0), point["score"].integer(0)};
          })};
}

Resources resources_in(const doc::Field& args, Scorer scorer) {
  Resources resources;
  if (scorer == Scorer::fit_plus) {
    for (const doc::Field rule : args["resources"].members()) {
      const bool packs = rule["type"].string() == name_of(Strategy::Type::most_allocated);
      resources.push_back({std::string(rule.key()), rule["weight"].integer(0), packs});
    }
    return resources;
  }
  const doc::Field block = scorer == Scorer::balance ? args : args["scoringStrategy"];
  if (scorer == Scorer::devices && !block) {
    // Koordinator's default also has the devices that are not modelled here, and a written block must not drop them.
    using namespace koordinator::resource;
    return {
        {std::string(gpu_memory_ratio)}, {std::string(gpu_memory)}, {"koordinator.sh/rdma"}, {"koordinator.sh/fpga"}};
  }
  const bool is_of_koordinator = scorer == Scorer::devices || scorer == Scorer::numa;
  if (is_of_koordinator && block && block["resources"].items().empty()) return {};
  for (const auto& [name, weight] : decode_weighted_resources(block["resources"], 100)) {
    resources.push_back({name, weight});
  }
  return resources;
}

/// Changes one item of `profiles`.
class ProfileEditor {
 public:
  ProfileEditor(doc::TreeBuilder& tree, const Value& profile) : tree_(tree), profile_(profile) {}

  const Value& profile() const { return profile_; }

  /// It goes where the profile has the plugin's weight already. At Score, it overrides that of multiPoint.
  void set_weight(std::string_view plugin, std::int64_t weight, bool was_scoring) {
    std::vector<Value> enabled = plugins_at("score", "enabled"), disabled = plugins_at("score", "disabled");
    std::vector<Value> everywhere = plugins_at("multiPoint", "enabled");
    const auto names_it = [&](const Value& entry) { return is_entry_of(entry, plugin); };
    const Value entry = tree_.with({}, {"name"}, tree_.string(spelling_of(plugin)));
    const auto weigh = [&](const Value& listed) { return tree_.with(listed, {"weight"}, tree_.integer(weight)); };
    if (weight == 0) {
      std::erase_if(enabled, names_it);
      const auto rules_it_out = [&](const Value& each) { return names_it(each) || is_entry_of(each, "*"); };
      if (std::ranges::none_of(disabled, rules_it_out)) disabled.push_back(entry);
    } else if (const auto at_score = std::ranges::find_if(enabled, names_it); at_score != enabled.end()) {
      *at_score = weigh(*at_score);
    } else if (const auto listed = std::ranges::find_if(everywhere, names_it);
               was_scoring && listed != everywhere.end()) {
      *listed = weigh(*listed);
    } else {
      enabled.push_back(weigh(entry));
      std::erase_if(disabled, names_it);
    }
    set_plugins_at("multiPoint", "enabled", everywhere);
    set_plugins_at("score", "enabled", enabled);
    set_plugins_at("score", "disabled", disabled);
  }

  /// `edit` gets the plugin's args, which may be null, and returns the new ones.
  void edit_args(std::string_view plugin, const std::function<Value(const Value&)>& edit) {
    std::vector<Value> entries = items_at({"pluginConfig"});
    if (std::ranges::none_of(entries, [&](const Value& entry) { return is_entry_of(entry, plugin); })) {
      entries.push_back(tree_.with({}, {"name"}, tree_.string(spelling_of(plugin))));
    }
    for (Value& entry : entries) {
      if (!is_entry_of(entry, plugin)) continue;
      const Value* args = entry.find("args");
      entry = tree_.with(entry, {"args"}, edit(args != nullptr ? *args : Value()));
    }
    profile_ = tree_.with(profile_, {"pluginConfig"}, tree_.array(entries));
  }

 private:
  static bool is_entry_of(const Value& entry, std::string_view plugin) {
    return without_wrapped_suffix(entry.find("name")->text()) == plugin;
  }

  std::vector<Value> items_at(std::initializer_list<std::string_view> path) const {
    const Value* value = &profile_;
    for (const std::string_view key : path) {
      value = value->find(key);
      if (value == nullptr) return {};
    }
    return {value->children().begin(), value->children().end()};
  }

  std::vector<Value> plugins_at(std::string_view point, std::string_view list) const {
    return items_at({"plugins", point, list});
  }

  void set_plugins_at(std::string_view point, std::string_view list, const std::vector<Value>& entries) {
    if (entries.empty() && plugins_at(point, list).empty()) return;
    profile_ = tree_.with(profile_, {"plugins", point, list}, tree_.array(entries));
  }

  /// With kube-scheduler-simulator's suffix, if the profile enables it so.
  std::string_view spelling_of(std::string_view plugin) const {
    for (const std::string_view point : {"score", "multiPoint"}) {
      for (const Value& entry : plugins_at(point, "enabled")) {
        if (is_entry_of(entry, plugin)) return entry.find("name")->text();
      }
    }
    return plugin;
  }

  doc::TreeBuilder& tree_;
  Value profile_;
};

Value resources_value(doc::TreeBuilder& tree, const Resources& resources, Scorer scorer) {
  std::vector<Value> entries;
  for (const auto& [name, weight, packs] : resources) {
    const Value weight_member = tree.member("weight", tree.integer(weight));
    if (scorer == Scorer::fit_plus) {
      const Strategy::Type type = packs ? Strategy::Type::most_allocated : Strategy::Type::least_allocated;
      const Value members[] = {tree.member("type", tree.string(name_of(type))), weight_member};
      entries.push_back(tree.member(name, tree.object(members)));
    } else {
      const Value members[] = {tree.member("name", tree.string(name)), weight_member};
      entries.push_back(tree.object(members));
    }
  }
  return scorer == Scorer::fit_plus ? tree.object(entries) : tree.array(entries);
}

/// `block` is a scoringStrategy.
Value with_strategy(doc::TreeBuilder& tree, const Value& block, const Strategy& strategy) {
  const Value typed = tree.with(block, {"type"}, tree.string(name_of(strategy.type)));
  if (strategy.type != Strategy::Type::ratio) return tree.without(typed, "requestedToCapacityRatio");
  std::vector<Value> points;
  for (const auto [utilization, score] : strategy.shape) {
    const Value members[] = {tree.member("utilization", tree.integer(utilization)),
                             tree.member("score", tree.integer(score))};
    points.push_back(tree.object(members));
  }
  return tree.with(typed, {"requestedToCapacityRatio", "shape"}, tree.array(points));
}

Value args_with(doc::TreeBuilder& tree, const Value& args, const Parameter& parameter, const Setting& setting) {
  const Scorer scorer = parameter.scorer;
  if (!has_strategy(scorer)) {
    return tree.with(args, {"resources"}, resources_value(tree, std::get<Resources>(setting), scorer));
  }
  const Value* written = args.find("scoringStrategy");
  // A block takes the place of the whole default, so a new one starts as that.
  Value block = written != nullptr && written->is_container()
                    ? *written
                    : tree.with(with_strategy(tree, {}, {}), {"resources"},
                                resources_value(tree, resources_in({}, scorer), scorer));
  if (const auto* strategy = std::get_if<Strategy>(&setting)) {
    block = with_strategy(tree, block, *strategy);
  } else {
    block = tree.with(block, {"resources"}, resources_value(tree, std::get<Resources>(setting), scorer));
  }
  return tree.with(args, {"scoringStrategy"}, block);
}

}  // namespace

Scorer scorer_named(std::string_view plugin) {
  if (plugin == "NodeResourcesFit") return Scorer::fit;
  if (plugin == "NodeResourcesBalancedAllocation") return Scorer::balance;
  if (plugin == "DeviceShare") return Scorer::devices;
  if (plugin == "NodeNUMAResource") return Scorer::numa;
  return plugin == "NodeResourcesFitPlus" ? Scorer::fit_plus : Scorer::preference;
}

std::string_view name_of(Strategy::Type type) {
  if (type == Strategy::Type::ratio) return "RequestedToCapacityRatio";
  return type == Strategy::Type::most_allocated ? "MostAllocated" : "LeastAllocated";
}

Setting setting_in(const Config& config, const Parameter& parameter) {
  const doc::Field args = args_of(written_profile(config, parameter.profile), parameter.plugin);
  if (parameter.kind == Parameter::Kind::strategy) return strategy_in(args["scoringStrategy"]);
  if (parameter.kind == Parameter::Kind::resources) return resources_in(args, parameter.scorer);
  const Profile& profile = config.profiles[parameter.profile];
  for (const std::uint32_t at : profile.at(Point::score)) {
    if (profile.plugins[at].kind.name == parameter.plugin) return profile.plugins[at].weight;
  }
  return std::int64_t{0};
}

doc::Document with_settings(const Config& start, const SearchSpace& space, const Settings& settings) {
  doc::TreeBuilder tree;
  const doc::Field written = start.document.root();
  Value root = tree.with(written.value(), {"apiVersion"}, tree.string(config_version));
  root = tree.with(root, {"kind"}, tree.string(config_kind));

  const std::span<const Value> listed = written["profiles"].value().children();
  std::vector<Value> profiles(listed.begin(), listed.end());
  if (profiles.empty()) {
    profiles.push_back(tree.with({}, {"schedulerName"}, tree.string(start.profiles.front().scheduler_name)));
  }
  for (const std::size_t at : space.changes_in(settings)) {
    const Parameter& parameter = space.parameters[at];
    ProfileEditor editor(tree, profiles[parameter.profile]);
    if (const auto* weight = std::get_if<std::int64_t>(&settings[at])) {
      editor.set_weight(parameter.plugin, *weight, std::get<std::int64_t>(space.start[at]) > 0);
    } else {
      editor.edit_args(parameter.plugin,
                       [&](const Value& args) { return args_with(tree, args, parameter, settings[at]); });
    }
    profiles[parameter.profile] = editor.profile();
  }
  if (settings != space.start) root = tree.with(root, {"profiles"}, tree.array(profiles));
  return doc::TreeBuilder::document(root, written);
}

}  // namespace koord::sim::tuning
