#include "hook/plan/target_node.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "hook/model/units.hpp"
#include "host/root.hpp"
#include "host/systemd_units.hpp"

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

Expected<Content> read_mode(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) == 0) return fmt::format("{:04o}", status.st_mode & 07777);
  if (errno == ENOENT) return Content();
  return system_error(path, errno);
}

std::optional<Grants> read_checkpoint(const std::string& path) {
  const Expected<std::string> text = host::read_file(path);
  if (!text) return std::nullopt;
  try {
    return decode_grants(doc::parse_json(*text, path).root());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string HostPaths::locate(const std::string& given, std::string_view usual) const {
  return given.empty() ? host::Root(root).path(usual) : given;
}

TargetNode::TargetNode(HostPaths host_paths)
    : paths(std::move(host_paths)),
      tree(open_tree(paths)),
      switch_files{paths.locate(paths.proc, "/proc"), paths.locate(paths.sys, "/sys")} {
  const std::vector<host::CgroupLayout> layouts = find_layouts(tree, paths.kubelet_cgroup);
  if (layouts.size() > 1) {
    throw Error::could_not_run(
        fmt::format("both {} and {} could be the kubelet's cgroup", layouts[0].qos_cgroup(KubeQos::guaranteed),
                    layouts[1].qos_cgroup(KubeQos::guaranteed)),
        "choose with --kubelet-cgroup-root");
  }
  has_kubepods = !layouts.empty();
  is_live = tree.is_kernel();
  if (has_kubepods) layout = layouts.front();
  kernel = host::KernelFeatures::detect(tree, layout, switch_files);
}

TargetNode::TargetNode(host::CgroupVersion version, bool systemd)
    : tree(host::CgroupTree::assumed(version)),
      layout(systemd ? "kubepods.slice" : "kubepods"),
      kernel{.bvt = true, .cpu_idle = true, .cookies = host::CookieSupport::works},
      has_kubepods(true),
      is_assumed(true) {}

void TargetNode::require_kubepods() const {
  if (has_kubepods) return;
  if (!tree.has(host::Controller::cpu)) {
    throw Error::could_not_run(fmt::format("no cgroups are mounted at {}", paths.locate(paths.cgroups, usual_cgroups)),
                               "see --root and --cgroup-root-dir");
  }
  throw Error::could_not_run(fmt::format("there is no kubepods cgroup under {}", tree.path(host::Controller::cpu, "")),
                             "start the kubelet, or see --kubelet-cgroup-root; plan --node NAME needs no host");
}

std::shared_ptr<const Grants> TargetNode::read_grants() const {
  const std::string kubelet = paths.kubelet_directory();
  std::optional<Grants> grants = read_checkpoint(kubelet + "/allocated_pods_state");
  if (!grants) return nullptr;
  if (const auto actuated = read_checkpoint(kubelet + "/actuated_pods_state"))
    mark_unfinished_resizes(*grants, *actuated);
  return std::make_shared<const Grants>(std::move(*grants));
}

CpuFacts TargetNode::cpu_facts(const CpuFacts* known) const {
  CpuFacts facts{.is_assumed = is_assumed};
  if (is_assumed) return facts;
  if (known != nullptr && !known->cpus.empty() && online_cpus() == host::ids_of(known->cpus)) {
    facts.cpus = known->cpus;
  } else {
    facts.cpus = host::read_cpu_topology(switch_files.sys).value_or(std::vector<host::Cpu>());
  }
  facts.grants = read_grants();
  const std::string path = paths.kubelet_directory() + "/cpu_manager_state";
  try {
    const Expected<std::string> state = host::read_file(path);
    if (!state && state.error().number != ENOENT) throw Error::could_not_run(state.error().text());
    if (state) facts.kubelet = decode_cpu_manager_state(doc::parse_json(*state, path).root());
  } catch (const Error& error) {
    // The cautious guess, as it leaves alone the pods that the kubelet may have pinned.
    facts.kubelet.is_static = true;
    facts.kubelet_fault = error.what();
  }
  return facts;
}

CpuSet TargetNode::online_cpus() const {
  const std::string text = host::read_file(switch_files.sys + "/devices/system/cpu/online").value_or("");
  return CpuSet::parse(text).value_or(CpuSet());
}

std::vector<std::string> TargetNode::pod_cgroups() const {
  std::vector<std::string> cgroups;
  for (const KubeQos qos : kube_qos_classes) {
    for (const std::string& name : tree.children(host::Controller::cpu, layout.qos_cgroup(qos))) {
      if (host::is_pod_cgroup_name(name)) cgroups.push_back(host::child_path(layout.qos_cgroup(qos), name));
    }
  }
  return cgroups;
}

std::optional<std::string> TargetNode::inner_cgroup(const std::string& container_cgroup) const {
  if (!layout.is_systemd()) return std::nullopt;
  std::string inner = host::child_path(container_cgroup, host::cruns_inner_cgroup);
  return has_cgroup(inner) ? std::optional(std::move(inner)) : std::nullopt;
}

std::int64_t TargetNode::period_of(const std::string& cgroup) const {
  using host::CgroupFile;
  if (tree.version() == host::CgroupVersion::v2) {
    return host::parse_period(tree.read(CgroupFile::quota, cgroup).value_or("")).value_or(host::usual_period);
  }
  const std::string text = tree.read(CgroupFile::period, cgroup).value_or("");
  return host::parse_number(CgroupFile::period, text).value_or(host::usual_period);
}

bool TargetNode::is_unit(std::string_view cgroup) const {
  return is_live && layout.is_systemd() && !host::unit_of_cgroup(cgroup).empty();
}

bool TargetNode::is_own_cgroup(const std::string& cgroup) const {
  return tree.version() == host::CgroupVersion::v2 && std::ranges::count(tree.processes(cgroup), ::getpid()) > 0;
}

bool TargetNode::is_rounded_by_systemd(const std::string& cgroup, std::string_view written,
                                       std::string_view found) const {
  const std::optional<std::int64_t> quota = host::parse_number(host::CgroupFile::quota, written);
  if (!quota || !is_unit(cgroup)) return false;
  const std::int64_t period = period_of(cgroup);
  const std::optional<std::int64_t> number = host::parse_number(host::CgroupFile::quota, found);
  // A reload may have reset the period before we wrote, and the runtime's next update has then put it back.
  return number == host::quota_kept_by_systemd(*quota, period) ||
         number == host::quota_kept_by_systemd(quota_for_period(*quota, period), period);
}

std::optional<host::CgroupFile> TargetNode::cgroup_file_at(const Location& where) const {
  return where.kind == Location::Kind::cgroup_file ? host::cgroup_file_named(where.file, tree.version()) : std::nullopt;
}

std::string TargetNode::path(const Location& where) const {
  if (const std::optional<host::CgroupFile> file = cgroup_file_at(where)) return tree.path(*file, where.cgroup);
  if (const std::optional<host::Switch> which = switch_at(where)) {
    const host::SwitchFiles shown{paths.proc.empty() ? "/proc" : paths.proc, paths.sys.empty() ? "/sys" : paths.sys};
    return shown.path(*which);
  }
  if (where.kind == Location::Kind::terway_file) {
    return host::child_path(paths.terway.empty() ? usual_terway : paths.terway, where.file);
  }
  if (where.kind == Location::Kind::directory) return where.file;
  return tree.path(host::Controller::cpu, host::child_path(where.cgroup, "cgroup.procs"));
}

std::string TargetNode::local_path(const Location& where) const {
  if (where.kind == Location::Kind::directory) return paths.locate("", where.file);
  return host::child_path(paths.locate(paths.terway, usual_terway), where.file);
}

bool TargetNode::exists(const Location& where) const {
  switch (where.kind) {
    case Location::Kind::cgroup_file: {
      const std::optional<host::CgroupFile> file = cgroup_file_at(where);
      // A hierarchy that this run cannot see, as in a container, may well still have the cgroup.
      return file && (!tree.has(host::controller_of(*file)) || tree.exists(host::controller_of(*file), where.cgroup));
    }
    case Location::Kind::cookies:
    case Location::Kind::oom_scores: return has_cgroup(where.cgroup);
    case Location::Kind::kernel_switch: return kernel.state(*switch_at(where)).has_value();
    case Location::Kind::directory: {
      const Expected<Content> mode = read(where);
      return !mode || mode->has_value();
    }
    case Location::Kind::terway_file: break;
  }
  return true;
}

Expected<Content> TargetNode::read(const Location& where) const {
  if (is_assumed) return Content();
  if (const std::optional<host::CgroupFile> file = cgroup_file_at(where)) return tree.read(*file, where.cgroup);
  if (const std::optional<host::Switch> which = switch_at(where)) return switch_files.read(*which);
  if (where.kind == Location::Kind::directory) return read_mode(local_path(where));
  const Expected<std::string> text = host::read_file(local_path(where));
  if (!text && text.error().number == ENOENT) return Content();
  return text;
}

bool TargetNode::same(const Location& where, const Content& left, const Content& right) const {
  if (!left || !right || where.kind == Location::Kind::terway_file) return left == right;
  const std::optional<host::CgroupFile> file = cgroup_file_at(where);
  return file ? host::same_value(*file, *left, *right) : trim(*left) == trim(*right);
}

std::optional<host::Switch> switch_at(const Location& where) {
  if (where.kind != Location::Kind::kernel_switch) return std::nullopt;
  for (const host::Switch which : host::switches) {
    if (host::switch_name(which) == where.file) return which;
  }
  return std::nullopt;
}

}  // namespace koord::hook
