#include "sim/script/scripts.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/input.hpp"
#include "sim/config/registry.hpp"
#include "sim/script/caller.hpp"

namespace koord::sim {
namespace {

lua::Source read_source(const std::string& file) {
  doc::Input input = doc::Input::open(file);
  while (input.extend()) continue;
  return {input.name(), std::string(input.window())};
}

PluginKind kind_of(const lua::Declaration& declared, const std::shared_ptr<const lua::Program>& program,
                   std::size_t index) {
  const auto configure = [=, takes_args = static_cast<bool>(declared.own[lua::Callback::configure])](
                             const doc::Field& args, kube::Notes&) -> PluginFactory {
    if (!takes_args && !args.members().empty())
      args.fail("the plugin's script has no configure function to take these");
    return [=, kept = args ? doc::Document(args) : doc::Document()](Handle& handle) {
      return lua::make_script_plugin(handle, handle.world().shared<lua::Runtime>().declaration(*program, index), kept);
    };
  };
  return {declared.name, declared.points(), configure};
}

bool runs_at(const Profile& profile, std::uint32_t plugin, Point point) {
  return std::ranges::count(profile.at(point), plugin) > 0;
}

/// The points at which any profile runs the plugin of this name, or for "*" any plugin.
Points points_of(const Config& config, std::string_view name) {
  Points points;
  for (const Profile& profile : config.profiles) {
    for (const Point point : all_points) {
      for (const std::uint32_t at : profile.at(point)) {
        if (name == "*" || profile.plugins[at].kind.name == name) points.add(point);
      }
    }
  }
  return points;
}

void warn_of_idle_functions(std::string_view plugin, Points declared, const Place& place, const Config& config,
                            kube::Notes& notes) {
  const Points enabled = points_of(config, plugin);
  for (const Point point : all_points) {
    if (!declared.has(point) || enabled.has(point)) continue;
    notes.warn("script-not-called", place,
               fmt::format("{} does not run at {}, so these functions are not called there", plugin, name_of(point)));
  }
}

std::vector<std::string_view> enabled_plugins(const Config& config) {
  std::vector<std::string_view> names;
  for (const Profile& profile : config.profiles) {
    for (const ConfiguredPlugin& plugin : profile.plugins) names.emplace_back(plugin.kind.name);
  }
  return names;
}

}  // namespace

Scripts::Scripts(const std::vector<std::string>& files, std::function<void(const Error&)> on_stall) {
  if (files.empty()) return;
  const auto program = std::make_shared<lua::Program>(lua::Program{.on_stall = std::move(on_stall)});
  std::deque<lua::Declaration> declarations;
  lua::Sandbox sandbox;
  sandbox.watch_for_stalls(program->on_stall);
  for (const std::string& file : files) {
    const std::size_t before = declarations.size();
    lua::load_script(sandbox, program->sources.emplace_back(read_source(file)), declarations);
    if (declarations.size() == before)
      throw Error::bad_input("declares nothing", {file}, "call koord.plugin or koord.wrap");
  }
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const lua::Declaration& declared = declarations[index];
    if (declared.wraps) {
      wrappings_.push_back(
          {declared.name, declared.points(), declared.place, [=](const ConfiguredPlugin& inner) -> PluginFactory {
             return [=](Handle& handle) {
               const lua::Declaration& own = handle.world().shared<lua::Runtime>().declaration(*program, index);
               return lua::make_wrapper(handle, own, inner.kind, inner.make(handle));
             };
           }});
      continue;
    }
    if (has_plugin(declared.name)) {
      throw Error::bad_input(fmt::format("there is already a plugin {}", declared.name), declared.place,
                             "koord.wrap changes it");
    }
    plugins_.push_back(kind_of(declared, program, index));
    plugin_places_.push_back(declared.place);
  }
}

bool Scripts::has_plugin(std::string_view name) const {
  const auto has_name = [&](const PluginKind& kind) { return kind.name == name; };
  return std::ranges::any_of(built_in_plugins(), has_name) || std::ranges::any_of(plugins_, has_name);
}

void Scripts::warn_of_idle_plugins(const Config& config, kube::Notes& notes) const {
  const std::vector<std::string_view> enabled = enabled_plugins(config);
  for (std::size_t at = 0; at < plugins_.size(); ++at) {
    const PluginKind& plugin = plugins_[at];
    if (std::ranges::count(enabled, plugin.name) > 0) {
      warn_of_idle_functions(plugin.name, plugin.points, plugin_places_[at], config, notes);
    } else {
      notes.warn("script-not-enabled", plugin_places_[at],
                 fmt::format("{} does not run: enable it under plugins.multiPoint in --config", plugin.name));
    }
  }
}

void Scripts::wrap_plugins(Config& config, kube::Notes& notes) const {
  warn_of_idle_plugins(config, notes);
  for (const Wrapping& wrapping : wrappings_) {
    if (wrapping.plugin != "*" && !has_plugin(wrapping.plugin)) {
      throw Error::bad_input(fmt::format("there is no plugin {}", wrapping.plugin), wrapping.place,
                             did_you_mean(wrapping.plugin, enabled_plugins(config)));
    }
    for (Profile& profile : config.profiles) {
      for (std::uint32_t at = 0; at < profile.plugins.size(); ++at) {
        ConfiguredPlugin& plugin = profile.plugins[at];
        if (wrapping.plugin != "*" && wrapping.plugin != plugin.kind.name) continue;
        const auto is_wrapped_at = [&](Point point) {
          return wrapping.points.has(point) && runs_at(profile, at, point);
        };
        if (std::ranges::any_of(all_points, is_wrapped_at)) plugin.make = wrapping.wrap(plugin);
      }
    }
    warn_of_idle_functions(wrapping.plugin, wrapping.points, wrapping.place, config, notes);
  }
}

}  // namespace koord::sim
