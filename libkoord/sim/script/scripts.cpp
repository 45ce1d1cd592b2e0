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
  const auto configure = [=, takes_args = static_cast<bool>(declared.own[lua::Hook::configure])](
                             const doc::Field& args, kube::Notes&) -> PluginFactory {
    if (!takes_args && !args.members().empty())
      args.fail("the plugin's script has no configure function to take these");
    return [=, kept = args ? doc::Document(args) : doc::Document()](Handle& handle) {
      return lua::make_script_plugin(handle, handle.world().shared<lua::Runtime>().declaration(*program, index), kept);
    };
  };
  return {declared.name, declared.points(), configure};
}

bool runs_at_any(const Profile& profile, std::uint32_t plugin, Points points) {
  for (int point = 0; point < point_count; ++point) {
    if (points.has(Point{point}) && std::ranges::count(profile.order[point], plugin) > 0) return true;
  }
  return false;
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
    if (std::ranges::count(built_in_plugins(), declared.name, &PluginKind::name) +
            std::ranges::count(plugins_, declared.name, &PluginKind::name) >
        0) {
      throw Error::bad_input(fmt::format("there is already a plugin {}", declared.name), declared.place,
                             "koord.wrap changes it");
    }
    plugins_.push_back(kind_of(declared, program, index));
    plugin_places_.push_back(declared.place);
  }
}

void Scripts::wrap_plugins(Config& config, kube::Notes& notes) const {
  std::vector<std::string_view> enabled;
  for (const Profile& profile : config.profiles) {
    for (const ConfiguredPlugin& plugin : profile.plugins) enabled.emplace_back(plugin.kind.name);
  }
  for (std::size_t at = 0; at < plugins_.size(); ++at) {
    if (std::ranges::count(enabled, plugins_[at].name) > 0) continue;
    notes.warn("script-not-enabled", plugin_places_[at],
               fmt::format("{} does not run: enable it under plugins.multiPoint in --config", plugins_[at].name));
  }
  for (const Wrapping& wrapping : wrappings_) {
    Points reached;
    for (Profile& profile : config.profiles) {
      for (std::uint32_t at = 0; at < profile.plugins.size(); ++at) {
        ConfiguredPlugin& plugin = profile.plugins[at];
        if ((wrapping.plugin != "*" && wrapping.plugin != plugin.kind.name) ||
            !runs_at_any(profile, at, wrapping.points))
          continue;
        plugin.make = wrapping.wrap(plugin);
        for (int point = 0; point < point_count; ++point) {
          if (runs_at_any(profile, at, {Point{point}})) reached.add(Point{point});
        }
      }
    }
    const bool is_known =
        wrapping.plugin == "*" || std::ranges::count(enabled, wrapping.plugin) +
                                          std::ranges::count(built_in_plugins(), wrapping.plugin, &PluginKind::name) +
                                          std::ranges::count(plugins_, wrapping.plugin, &PluginKind::name) >
                                      0;
    if (!is_known)
      throw Error::bad_input(fmt::format("there is no plugin {}", wrapping.plugin), wrapping.place,
                             did_you_mean(wrapping.plugin, enabled));
    for (int point = 0; point < point_count; ++point) {
      if (!wrapping.points.has(Point{point}) || reached.has(Point{point})) continue;
      const std::string text = fmt::format("{} does not run at {}, so these functions are not called there",
                                           wrapping.plugin, point_names[point]);
      notes.warn("script-not-called", wrapping.place, text);
    }
  }
}

}  // namespace koord::sim
