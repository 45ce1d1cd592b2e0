#include "host/cgroup_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/cgroup_tree.hpp"

namespace koord::host {
namespace {

constexpr std::string_view slice_suffix = ".slice";

struct RuntimeNames {
  std::string_view scheme;
  std::string_view cgroupfs_prefix;
  std::string_view systemd_prefix;
};

constexpr RuntimeNames runtimes[] = {
    {"containerd://", "", "cri-containerd-"},
    {"docker://", "", "docker-"},
    {"cri-o://", "crio-", "crio-"},
};

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view slice_stem(std::string_view name) {
  return name.ends_with(slice_suffix) ? name.substr(0, name.size() - slice_suffix.size()) : "";
}

bool is_kubepods(std::string_view name) {
  return name == "kubepods" || name == "kubepods.slice" || name.ends_with("-kubepods.slice");
}

bool holds_pods(const CgroupTree& tree, const CgroupLayout& layout) {
  for (const KubeQos qos : kube_qos_classes) {
    for (const std::string& name : tree.children(Controller::cpu, layout.qos_cgroup(qos))) {
      if (is_pod_cgroup_name(name)) return true;
    }
  }
  return false;
}

}  // namespace

bool is_pod_cgroup_name(std::string_view name) {
  return name.starts_with("pod") || name.find("-pod") != std::string_view::npos;
}

std::string child_path(std::string_view parent, std::string_view name) {
  std::string path;
  path.reserve(parent.size() + 1 + name.size());
  path += parent;
  if (!parent.empty() && !name.empty()) path += '/';
  path += name;
  return path;
}

bool is_safe_name(std::string_view name) {
  const auto is_unsafe = [](unsigned char letter) { return letter == '/' || letter < ' ' || letter == 0x7f; };
  return !name.empty() && name != "." && name != ".." && std::ranges::none_of(name, is_unsafe);
}

bool is_safe_path(std::string_view path) {
  const std::vector<std::string_view> names = split(path, "/");
  return !names.empty() && std::ranges::all_of(names, is_safe_name);
}

std::optional<std::string> cleaned_path(std::string_view path) {
  std::vector<std::string_view> names = split(path, "/");
  std::erase(names, "");
  if (names.empty() || !std::ranges::all_of(names, is_safe_name)) return std::nullopt;
  return join(names, "/");
}

std::optional<std::string> cgroup_of_parent(std::string_view parent) {
  const std::optional<std::string> path = cleaned_path(parent);
  if (!path || !path->ends_with(slice_suffix) || path->find('/') != std::string::npos) return path;
  // To systemd, each dash in a slice's name is a level.
  std::string expanded;
  for (std::size_t dash = path->find('-'); dash != std::string::npos; dash = path->find('-', dash + 1)) {
    expanded += fmt::format("{}{}/", path->substr(0, dash), slice_suffix);
  }
  return expanded + *path;
}

std::optional<std::string> name_in_cgroups_path(std::string_view path) {
  const std::vector<std::string_view> parts = split(last_name(path), ":");
  std::string name = parts.size() == 3 ? fmt::format("{}-{}.scope", parts[1], parts[2]) : std::string(last_name(path));
  return is_safe_name(name) ? std::optional(std::move(name)) : std::nullopt;
}

CgroupLayout::CgroupLayout(std::string kubepods) : slice_stem_(slice_stem(last_name(kubepods))) {
  const auto below = [&](std::string_view name) {
    return child_path(kubepods, is_systemd() ? fmt::format("{}-{}{}", slice_stem_, name, slice_suffix) : name);
  };
  qos_cgroups_[static_cast<int>(KubeQos::burstable)] = below("burstable");
  qos_cgroups_[static_cast<int>(KubeQos::best_effort)] = below("besteffort");
  qos_cgroups_[static_cast<int>(KubeQos::guaranteed)] = std::move(kubepods);
}

std::vector<CgroupLayout> CgroupLayout::find(const CgroupTree& tree, const std::string& below) {
  std::vector<CgroupLayout> found;
  std::vector<std::string> level = {below};
  for (int depth = 0; depth < 3 && found.empty(); ++depth) {
    std::vector<std::string> next;
    for (const std::string& parent : level) {
      for (const std::string& name : tree.children(Controller::cpu, parent)) {
        next.push_back(child_path(parent, name));
        if (is_kubepods(name)) found.emplace_back(next.back());
      }
    }
    level = std::move(next);
  }
  const auto is_empty = [&](const CgroupLayout& layout) { return !holds_pods(tree, layout); };
  if (found.size() > 1 && !std::ranges::all_of(found, is_empty)) std::erase_if(found, is_empty);
  if (found.size() == 2 &&
      found[0].qos_cgroup(KubeQos::guaranteed) + ".slice" == found[1].qos_cgroup(KubeQos::guaranteed)) {
    found.erase(found.begin());
  }
  return found;
}

std::string CgroupLayout::pod(KubeQos qos, std::string_view uid) const {
  const std::string& parent = qos_cgroup(qos);
  if (!is_systemd()) return std::string(parent).append("/pod").append(uid);
  std::string escaped(uid);
  std::ranges::replace(escaped, '-', '_');
  return fmt::format("{}/{}-pod{}{}", parent, slice_stem(last_name(parent)), escaped, slice_suffix);
}

std::optional<std::string> CgroupLayout::container_name(std::string_view container_id) const {
  for (const RuntimeNames& runtime : runtimes) {
    if (!container_id.starts_with(runtime.scheme)) continue;
    const std::string_view id = container_id.substr(runtime.scheme.size());
    if (!is_safe_name(id)) break;
    return is_systemd() ? fmt::format("{}{}.scope", runtime.systemd_prefix, id)
                        : std::string(runtime.cgroupfs_prefix).append(id);
  }
  return std::nullopt;
}

}  // namespace koord::host
