#include "hook/machine.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/output.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

constexpr char usual_cgroups[] = "/sys/fs/cgroup";
constexpr char usual_terway[] = "/var/lib/terway/qos";

host::CgroupTree open_tree(const HostPaths& paths) {
  const bool is_usual = paths.cgroups.empty();
  return host::CgroupTree::open(paths.locate(paths.cgroups, usual_cgroups), is_usual ? usual_cgroups : paths.cgroups,
                                is_usual && host::Root(paths.root).is_this_machine());
}

std::vector<host::CgroupLayout> find_layouts(const host::CgroupTree& tree, const std::string& kubelet_cgroup) {
  if (kubelet_cgroup.find_first_not_of('/') == std::string::npos) return host::CgroupLayout::find(tree, "");
  const std::optional<std::string> below = host::cleaned_path(kubelet_cgroup);
  if (!below) throw Error::bad_input(fmt::format("--kubelet-cgroup-root: \"{}\" is not a cgroup", kubelet_cgroup));
  const std::vector<host::CgroupLayout> found = host::CgroupLayout::find(tree, *below);
  // Under systemd the kubelet takes /kubelet to mean kubelet.slice.
  return found.empty() ? host::CgroupLayout::find(tree, *below + ".slice") : found;
}

Expected<void> replace_file(const std::string& directory, const std::string& name, const Content& content) {
  const std::string path = host::child_path(directory, name);
  if (!content) return ::unlink(path.c_str()) == 0 || errno == ENOENT ? Expected<void>() : system_error(path, errno);
  if (Expected<void> made = make_directories(directory, 0755); !made) return made;
  try {
    Output out = Output::to_file(path, 0644);
    out.write(*content);
    out.finish();
    return {};
  } catch (const Error&) {
    return system_error(path, errno);
  }
}

}  // namespace

std::string HostPaths::locate(const std::string& given, std::string_view usual) const {
  return given.empty() ? host::Root(root).path(usual) : given;
}

Machine::Machine(HostPaths host_paths)
    : paths(std::move(host_paths)),
      tree(open_tree(paths)),
      board{paths.locate(paths.proc, "/proc"), paths.locate(paths.sys, "/sys")} {
  const std::vector<host::CgroupLayout> layouts = find_layouts(tree, paths.kubelet_cgroup);
  if (layouts.size() > 1) {
    throw Error::could_not_run(fmt::format("both {} and {} could be the kubelet's cgroup",
                                           layouts[0].tier(KubeQos::guaranteed), layouts[1].tier(KubeQos::guaranteed)),
                               "choose with --kubelet-cgroup-root");
  }
  has_kubepods = !layouts.empty();
  if (has_kubepods) layout = layouts.front();
  kernel = host::KernelFeatures::detect(tree, layout, board);
}

Machine::Machine(host::CgroupVersion version, bool systemd)
    : tree(host::CgroupTree::imagined(version)),
      layout(systemd ? "kubepods.slice" : "kubepods"),
      kernel{.bvt = true, .cpu_idle = true, .cookies = host::CookieSupport::works},
      has_kubepods(true),
      is_imagined(true) {}

void Machine::require_kubepods() const {
  if (has_kubepods) return;
  if (!tree.has(host::Controller::cpu)) {
    throw Error::could_not_run(fmt::format("no cgroups are mounted at {}", paths.locate(paths.cgroups, usual_cgroups)),
                               "see --root and --cgroup-root-dir");
  }
  throw Error::could_not_run(fmt::format("there is no kubepods cgroup under {}", tree.path(host::Controller::cpu, "")),
                             "start the kubelet, or see --kubelet-cgroup-root; plan --node NAME needs no host");
}

CpuFacts Machine::cpu_facts(Notes& notes, const CpuFacts* known) const {
  CpuFacts facts{.is_imagined = is_imagined};
  if (is_imagined) return facts;
  const Expected<std::string> online = host::read_file(board.sys + "/devices/system/cpu/online");
  if (known != nullptr && online && CpuSet::parse(*online) == host::ids_of(known->cpus)) {
    facts.cpus = known->cpus;
  } else {
    facts.cpus = host::read_cpu_topology(board.sys).value_or(std::vector<host::Cpu>());
  }
  const std::string path = paths.locate(paths.kubelet, "/var/lib/kubelet") + "/cpu_manager_state";
  try {
    const Expected<std::string> state = host::read_file(path);
    if (!state && state.error().number != ENOENT) throw Error::could_not_run(state.error().text());
    if (state) facts.kubelet = decode_cpu_manager_state(doc::parse_json(*state, path).root());
  } catch (const Error& error) {
    // The cautious guess, as it leaves alone the pods that the kubelet may have pinned.
    facts.kubelet.is_static = true;
    notes.insert({Note::Kind::warning, "", "", fmt::format("{}; taking the kubelet's policy as static", error.what())});
  }
  return facts;
}

std::optional<host::Knob> Machine::knob_at(const Location& where) const {
  return where.kind == Location::Kind::cgroup_file ? host::knob_named(where.file, tree.version()) : std::nullopt;
}

std::string Machine::path(const Location& where) const {
  if (const std::optional<host::Knob> knob = knob_at(where)) return tree.path(*knob, where.cgroup);
  if (const std::optional<host::Switch> which = switch_named(where.file)) {
    const host::Switchboard shown{paths.proc.empty() ? "/proc" : paths.proc, paths.sys.empty() ? "/sys" : paths.sys};
    return shown.path(*which);
  }
  if (where.kind == Location::Kind::terway_file) {
    return host::child_path(paths.terway.empty() ? usual_terway : paths.terway, where.file);
  }
  return tree.path(host::Controller::cpu, host::child_path(where.cgroup, where.file));
}

bool Machine::exists(const Location& where) const {
  switch (where.kind) {
    case Location::Kind::cgroup_file: {
      const std::optional<host::Knob> knob = knob_at(where);
      // A hierarchy that this run cannot see, as in a container, may well still have the cgroup.
      return knob && (!tree.has(host::controller_of(*knob)) || tree.exists(host::controller_of(*knob), where.cgroup));
    }
    case Location::Kind::cookies: return tree.exists(host::Controller::cpu, where.cgroup);
    case Location::Kind::kernel_switch: return kernel.state(*switch_named(where.file)).has_value();
    case Location::Kind::terway_file: break;
  }
  return true;
}

Expected<Content> Machine::read(const Location& where) const {
  if (is_imagined) return Content();
  const std::optional<host::Knob> knob = knob_at(where);
  const std::optional<host::Switch> which = switch_named(where.file);
  const Expected<std::string> text =
      knob    ? tree.read(*knob, where.cgroup)
      : which ? board.read(*which)
              : host::read_file(host::child_path(paths.locate(paths.terway, usual_terway), where.file));
  if (!text && text.error().number == ENOENT && where.kind == Location::Kind::terway_file) return Content();
  return text;
}

Expected<void> Machine::write(const Location& where, const Content& content) const {
  if (const std::optional<host::Knob> knob = knob_at(where)) return tree.write(*knob, where.cgroup, content.value());
  if (const std::optional<host::Switch> which = switch_named(where.file)) return board.write(*which, content.value());
  return replace_file(paths.locate(paths.terway, usual_terway), where.file, content);
}

bool Machine::same(const Location& where, const Content& left, const Content& right) const {
  if (!left || !right || where.kind == Location::Kind::terway_file) return left == right;
  const std::optional<host::Knob> knob = knob_at(where);
  return knob ? host::same_value(*knob, *left, *right) : trim(*left) == trim(*right);
}

std::optional<host::Switch> switch_named(std::string_view file) {
  for (const host::Switch which : host::switches) {
    if (host::switch_name(which) == file) return which;
  }
  return std::nullopt;
}

Expected<void> make_directories(const std::string& path, unsigned mode) {
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return {};
  const std::size_t slash = path.rfind('/', path.find_last_not_of('/'));
  if (errno != ENOENT || slash == std::string::npos || slash == 0) return system_error(path, errno);
  if (Expected<void> parent = make_directories(path.substr(0, slash), 0755); !parent) return parent;
  return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST ? Expected<void>() : system_error(path, errno);
}

}  // namespace koord::hook
