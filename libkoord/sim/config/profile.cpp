// From a profile's lists of enabled and disabled plugins to what runs at each extension point. Follows mergePlugins in
// pkg/scheduler/apis/config/v1/default_plugins.go, and NewFramework in pkg/scheduler/framework/runtime/framework.go.
#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/config/config.hpp"
#include "sim/config/registry.hpp"

namespace koord::sim {
namespace {

struct Listed {
  std::string_view name;
  std::int64_t weight = 0;
  doc::Field field;  // absent for a default
};

const Listed* find_listed(const std::vector<Listed>& list, std::string_view name) {
  const auto found = std::find_if(list.begin(), list.end(), [&](const Listed& one) { return one.name == name; });
  return found != list.end() ? &*found : nullptr;
}

struct PluginSet {
  std::vector<Listed> enabled, disabled;

  bool disables(std::string_view name) const {
    return find_listed(disabled, name) != nullptr || find_listed(disabled, "*") != nullptr;
  }
};

/// For the plugins whose args have a type in kube-scheduler, those may name that type and no other.
void check_args_type(std::string_view plugin, const doc::Field& args) {
  constexpr std::string_view typed[] = {
      "DefaultPreemption", "DynamicResources",  "InterPodAffinity", "NodeAffinity", "NodeResourcesBalancedAllocation",
      "NodeResourcesFit",  "PodTopologySpread", "VolumeBinding"};
  if (std::ranges::count(typed, plugin) == 0) return;
  const std::string kind = fmt::format("{}Args", plugin);
  args["apiVersion"].choice({config_version}, 0);
  args["kind"].choice({kind}, 0);
}

class ProfileDecoder {
 public:
  ProfileDecoder(const doc::Field& field, const ConfigContext& context, kube::Notes& notes)
      : field_(field), release_(context.release), notes_(notes), built_in_(built_in_plugins(release_)) {
    for (const PluginKind& kind : built_in_) kinds_.push_back(&kind);
    for (const PluginKind& kind : context.user_plugins) kinds_.push_back(&kind);
  }

  Profile decode() {
    field_.allow_only({"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
    const doc::Field plugins = field_["plugins"];
    std::vector<std::string_view> keys(std::begin(point_keys), std::end(point_keys));
    keys.emplace_back("multiPoint");
    plugins.allow_only(keys);

    read_args();
    merge_multi_point(read_set(plugins["multiPoint"]));
    for (const Point point : all_points) expand(point, read_set(plugins[key_of(point)]));
    if (profile_.at(Point::queue_sort).size() != 1) {
      plugins["queueSort"].fail(
          fmt::format("needs exactly one queue sort plugin, but has {}", profile_.at(Point::queue_sort).size()));
    }
    if (profile_.at(Point::bind).empty()) plugins["bind"].fail("at least one bind plugin is needed");
    if (may_batch()) {
      notes_.assume(
          "batching-not-modelled",
          "every pod is scored afresh, though without default spread constraints kube-scheduler may reuse the "
          "ranking of a like pod that came just before");
    }
    return std::move(profile_);
  }

 private:
  const PluginKind* find_kind(std::string_view name) const {
    const auto found = std::find_if(kinds_.begin(), kinds_.end(), [&](const auto* kind) { return kind->name == name; });
    return found != kinds_.end() ? *found : nullptr;
  }

  std::string suggestion(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const PluginKind* kind : kinds_) names.push_back(kind->name);
    return did_you_mean(name, names);
  }

  /// kube-scheduler-simulator calls each plugin XWrapped.
  std::string_view unwrapped(std::string_view name) const {
    if (find_kind(name) != nullptr) return name;
    const std::string_view stem = without_wrapped_suffix(name);
    return find_kind(stem) != nullptr ? stem : name;
  }

  void warn_of_unknown(const doc::Field& name, std::string_view consequence) {
    const std::string hint = suggestion(name.string());
    notes_.warn(
        "unknown-plugin", name.place(),
        fmt::format("there is no plugin \"{}\", so {}{}", name.string(), consequence, hint.empty() ? "" : "; " + hint));
  }

  std::vector<Listed> read_list(const doc::Field& list) const {
    return doc::decode_each(list, [&](const doc::Field& entry) {
      entry.allow_only({"name", "weight"});
      return Listed{unwrapped(entry["name"].string()), entry["weight"].integer_in(INT32_MIN, INT32_MAX, 0), entry};
    });
  }

  PluginSet read_set(const doc::Field& field) {
    field.allow_only({"enabled", "disabled"});
    PluginSet set{read_list(field["enabled"]), read_list(field["disabled"])};
    for (const Listed& entry : set.disabled) {
      if (entry.name != "*" && !find_kind(entry.name)) warn_of_unknown(entry.field["name"], "nothing is disabled");
    }
    return set;
  }

  void read_args() {
    std::vector<std::string_view> seen;
    for (const doc::Field entry : field_["pluginConfig"].items()) {
      entry.allow_only({"name", "args"});
      const std::string_view name = entry["name"].string();
      if (std::find(seen.begin(), seen.end(), name) != seen.end()) entry["name"].fail("has two pluginConfig entries");
      seen.push_back(name);
      const PluginKind* kind = find_kind(unwrapped(name));
      if (kind == nullptr) {
        refuse_removed(entry["name"]);
        warn_of_unknown(entry["name"], "these args are not used");
      } else {
        check_args_type(name, entry["args"]);
        check_args(kind->name, entry["args"]);
        factories_.emplace(kind, kind->configure(entry["args"], notes_));
      }
    }
  }

  /// The args that need a feature gate, which a plugin's own `configure` cannot see.
  void check_args(std::string_view plugin, const doc::Field& args) const {
    struct GatedArg {
      std::string_view plugin, name;
      kube::Behaviour needs;
    };
    constexpr GatedArg gated_args[] = {
        {"VolumeBinding", "shape", kube::Behaviour::storage_capacity_scoring},
        {"DynamicResources", "filterTimeout", kube::Behaviour::device_filter_timeout},
        {"DynamicResources", "bindingTimeout", kube::Behaviour::device_binding_conditions}};
    for (const GatedArg& gated : gated_args) {
      if (gated.plugin != plugin || !args[gated.name] || release_.has(gated.needs)) continue;
      // Older releases had a shape under another gate, which is a gap once a pod has a volume.
      if (gated.name == "shape" && release_.feature_gates().is_enabled("VolumeCapacityPriority")) continue;
      args[gated.name].fail(fmt::format("may not be set while {} is off", kube::row_of(gated.needs).feature_gate),
                            fmt::format("Kubernetes {} is modelled: see --kube-version and --feature-gates",
                                        release_.version().minor_text()));
    }
  }

  /// Whether kube-scheduler's opportunistic batching could act on this profile's pods.
  bool may_batch() const {
    if (!release_.has(kube::Behaviour::batching)) return false;
    const auto is_spreading = [](const ConfiguredPlugin& plugin) { return plugin.kind.name == "PodTopologySpread"; };
    if (std::ranges::none_of(profile_.plugins, is_spreading)) return true;
    for (const doc::Field entry : field_["pluginConfig"].items()) {
      if (unwrapped(entry["name"].string()) != "PodTopologySpread") continue;
      const doc::Field args = entry["args"];
      return args["defaultingType"].string("") == "List" && args["defaultConstraints"].items().empty();
    }
    return false;
  }

  /// A default plugin that is listed again keeps its position, and takes the weight that is written.
  void merge_multi_point(const PluginSet& written) {
    for (const auto [name, weight] : default_plugins()) {
      if (written.disables(name) || find_kind(name) == nullptr) continue;
      const Listed* relisted = find_listed(written.enabled, name);
      multi_point_.push_back(relisted != nullptr ? *relisted : Listed{name, weight});
    }
    for (const Listed& entry : written.enabled) {
      const Listed* known = find_listed(multi_point_, entry.name);
      if (known != nullptr && &known->field.value() != &entry.field.value()) {
        entry.field["name"].fail(fmt::format("plugin \"{}\" already registered", entry.name));
      }
      kind_of(entry, Point::pre_filter);  // fails for an unknown name, with the point that upstream names
      if (known == nullptr) multi_point_.push_back(entry);
    }
  }

  static void refuse_removed(const doc::Field& name) {
    for (const std::string_view removed : {"EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits"}) {
      if (name.string() == removed) name.fail("this plugin was removed from Kubernetes", "use NodeVolumeLimits");
    }
  }

  const PluginKind& kind_of(const Listed& entry, Point point) const {
    if (const PluginKind* kind = find_kind(entry.name)) return *kind;
    refuse_removed(entry.field["name"]);
    std::string hint = suggestion(entry.name);
    if (std::ranges::count(built_in_plugins(), entry.name, &PluginKind::name) > 0) {
      hint = fmt::format("Kubernetes {} does not have it: see --kube-version and --feature-gates",
                         release_.version().minor_text());
    }
    entry.field["name"].fail(fmt::format("{}Plugin \"{}\" does not exist", name_of(point), entry.name),
                             hint.empty() ? "a plugin of your own can be written in Lua: see --plugin" : hint);
  }

  /// The order at a point is: the multiPoint plugins that it lists again, the other multiPoint plugins, and its own.
  void expand(Point point, const PluginSet& set) {
    const auto comes_from_multi_point = [&](const Listed& entry) {
      return find_listed(multi_point_, entry.name) != nullptr && !set.disables(entry.name);
    };
    for (const Listed& entry : set.enabled) {
      if (!kind_of(entry, point).points.has(point)) {
        entry.field["name"].fail(
            fmt::format("plugin \"{}\" does not extend {}Plugin plugin", entry.name, name_of(point)));
      }
      if (find_listed(set.enabled, entry.name) != &entry) {
        entry.field["name"].fail(
            fmt::format("plugin \"{}\" already registered as \"{}Plugin\"", entry.name, name_of(point)));
      }
      if (comes_from_multi_point(entry)) add(point, entry);
    }
    for (const Listed& entry : multi_point_) {
      const bool is_named_here = set.disables(entry.name) || find_listed(set.enabled, entry.name) != nullptr;
      if (!is_named_here && find_kind(entry.name)->points.has(point)) add(point, entry);
    }
    for (const Listed& entry : set.enabled) {
      if (!comes_from_multi_point(entry)) add(point, entry);
    }
  }

  void add(Point point, const Listed& entry) {
    std::vector<ConfiguredPlugin>& plugins = profile_.plugins;
    auto at =
        std::find_if(plugins.begin(), plugins.end(), [&](const auto& one) { return one.kind.name == entry.name; });
    if (at == plugins.end()) {
      const PluginKind* kind = find_kind(entry.name);
      const auto configured = factories_.find(kind);
      at = plugins.insert(at,
                          {*kind, configured != factories_.end() ? configured->second : kind->configure({}, notes_)});
    }
    if (point == Point::score) at->weight = weight_of(entry);
    profile_.order[static_cast<int>(point)].push_back(at - plugins.begin());
  }

  std::int64_t weight_of(const Listed& entry) {
    if (entry.weight < 0)
      entry.field["weight"].fail("may not be negative: total score of Score plugins could overflow");
    if (entry.weight > 0) return entry.weight;
    for (const auto [name, usual] : default_plugins()) {
      if (name != entry.name || usual <= 1) continue;
      notes_.warn("plugin-weight-drops", entry.field.place(),
                  fmt::format("{} is listed without a weight, so its weight drops from {} to 1", name, usual));
    }
    return 1;
  }

  doc::Field field_;
  const kube::Release& release_;
  kube::Notes& notes_;
  std::vector<PluginKind> built_in_;
  std::vector<const PluginKind*> kinds_;
  std::map<const PluginKind*, PluginFactory> factories_;
  std::vector<Listed> multi_point_;
  Profile profile_;
};

}  // namespace

Profile decode_profile(const doc::Field& profile, const ConfigContext& context, kube::Notes& notes) {
  return ProfileDecoder(profile, context, notes).decode();
}

}  // namespace koord::sim
