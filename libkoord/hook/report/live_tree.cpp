#include "hook/report/live_tree.hpp"

#include <algorithm>

#include "base/quantity.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "doc/writer.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;
using host::child_path;
using host::Controller;

LiveCgroup read_values(const TargetNode& target, std::string type, std::string name, const std::string& cgroup) {
  const auto read = [&](CgroupFile cgroup_file) -> Content {
    const Expected<std::string> text = target.tree.read(cgroup_file, cgroup);
    if (!text) return std::nullopt;
    const std::optional<std::int64_t> number =
        cgroup_file == CgroupFile::cpus ? std::nullopt : host::parse_number(cgroup_file, *text);
    if (!number) return std::string(trim(*text));
    return *number == host::unlimited && cgroup_file != CgroupFile::bvt ? "max" : std::to_string(*number);
  };
  return {.type = std::move(type),
          .name = std::move(name),
          .cgroup = cgroup,
          .shares = read(CgroupFile::shares),
          .quota = read(CgroupFile::quota),
          .memory = read(CgroupFile::memory),
          .cpus = read(CgroupFile::cpus),
          .bvt = read(CgroupFile::bvt),
          .idle = read(CgroupFile::idle)};
}

LiveCgroup read_pod(const TargetNode& target, const std::string& cgroup, const std::string& directory, const Pod* pod) {
  LiveCgroup live = read_values(target, "pod", pod != nullptr ? pod->full_name() : directory, cgroup);
  const std::optional<std::string> sandbox = pod != nullptr ? find_sandbox(*pod, target) : std::nullopt;
  for (const std::string& name : target.tree.children(Controller::cpu, cgroup)) {
    LiveCgroup& child = live.children.emplace_back(read_values(target, "container", name, child_path(cgroup, name)));
    child.cookie = read_cookies(target, child.cgroup);
    if (name == sandbox) {
      child.type = "sandbox";
      child.name = "sandbox";
    }
    for (const Container& container : pod != nullptr ? std::span(pod->containers) : std::span<const Container>()) {
      if (cgroup_name_of(container, target.layout) == name) child.name = container.name;
    }
  }
  return live;
}

void sort_by_name(std::vector<LiveCgroup>& cgroups) {
  std::ranges::sort(cgroups, {}, &LiveCgroup::name);
  for (LiveCgroup& cgroup : cgroups) sort_by_name(cgroup.children);
}

void add_rows(Table& table, const LiveCgroup& live, std::size_t depth) {
  const auto cell = [](const Content& content) { return content && !content->empty() ? *content : "-"; };
  const std::optional<std::int64_t> bytes = parse_integer(live.memory.value_or(""));
  const std::string name = live.type == "sandbox" ? "(sandbox)" : live.name + (live.is_paused ? " (paused)" : "");
  table.add({{std::string(2 * depth, ' ') + name, depth == 0 ? Colour::bold : Colour::none},
             live.qos,
             live.idle == "1" ? "idle" : cell(live.shares),
             cell(live.quota),
             bytes ? approximate_bytes(*bytes) : cell(live.memory),
             cell(live.cpus),
             cell(live.bvt),
             cell(live.cookie)});
  for (const LiveCgroup& child : live.children) add_rows(table, child, depth + 1);
}

void write_cgroups(doc::Writer& json, const std::vector<LiveCgroup>& cgroups, std::string_view shares_key) {
  json.begin_array();
  for (const LiveCgroup& live : cgroups) {
    json.begin_object().member("type", live.type).member("name", live.name).member("cgroup", live.cgroup);
    if (!live.qos.empty()) json.member("qos", live.qos).member("paused", live.is_paused);
    const std::pair<std::string_view, const Content&> values[] = {
        {shares_key, live.shares}, {"quota", live.quota}, {"memory", live.memory}, {"cpuset", live.cpus},
        {"bvt", live.bvt},         {"idle", live.idle},   {"cookie", live.cookie}};
    for (const auto& [key, content] : values) {
      if (content) {
        json.member(key, *content);
      } else {
        json.key(key).null();
      }
    }
    if (!live.children.empty()) write_cgroups(json.key("children"), live.children, shares_key);
    json.end();
  }
  json.end();
}

bool has_weights(const TargetNode& target) { return target.tree.version() == host::CgroupVersion::v2; }

}  // namespace

Content read_cookies(const TargetNode& target, const std::string& cgroup) {
  if (target.kernel.cookies != host::CookieSupport::works) return std::nullopt;
  std::set<std::string> cookies;
  for (const pid_t pid : target.tree.processes(cgroup)) {
    if (const auto cookie = host::cookie_of(pid); cookie && pid != 0) cookies.insert(cookie_text(*cookie));
  }
  return cookies.empty() ? Content() : join(cookies, ",");
}

std::vector<LiveCgroup> read_live_tree(const TargetNode& target, const PodList& pods, const PausedPods& paused) {
  std::map<std::string, const Pod*> pod_at;
  for (const Pod* pod : pods) pod_at[cgroup_of(*pod, target.layout)] = pod;
  std::vector<LiveCgroup> qos_cgroups;
  for (const KubeQos qos : kube_qos_classes) {
    const std::string& parent = target.layout.qos_cgroup(qos);
    LiveCgroup& top = qos_cgroups.emplace_back(read_values(target, "class", std::string(kube_qos_name(qos)), parent));
    for (const std::string& name : target.tree.children(Controller::cpu, parent)) {
      const std::string cgroup = child_path(parent, name);
      if (cgroup == target.layout.qos_cgroup(KubeQos::burstable) ||
          cgroup == target.layout.qos_cgroup(KubeQos::best_effort)) {
        continue;
      }
      const Pod* pod = pod_at[cgroup];
      LiveCgroup& live = top.children.emplace_back(read_pod(target, cgroup, name, pod));
      if (pod != nullptr) live.qos = name_of(pod->qos);
      live.is_paused = paused.contains(live.name);
    }
    sort_by_name(top.children);
  }
  return qos_cgroups;
}

void write_tree_table(Output& out, const std::vector<LiveCgroup>& qos_cgroups, const TargetNode& target) {
  Table table({"NAME", "QOS", has_weights(target) ? "WEIGHT" : "SHARES", "QUOTA", "MEMORY", "CPUSET", "BVT", "COOKIE"});
  for (const LiveCgroup& top : qos_cgroups) add_rows(table, top, 0);
  table.write(out);
}

void write_tree_json(Output& out, const std::vector<LiveCgroup>& qos_cgroups, const TargetNode& target) {
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("cgroups");
  write_cgroups(*json, qos_cgroups, has_weights(target) ? "weight" : "shares");
  json->end();
}

}  // namespace koord::hook
