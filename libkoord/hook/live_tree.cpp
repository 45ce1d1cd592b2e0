#include "hook/live_tree.hpp"

#include <algorithm>

#include "base/quantity.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "doc/writer.hpp"

namespace koord::hook {
namespace {

using host::child_path;
using host::Controller;
using host::Knob;

LiveCgroup read_values(const Machine& machine, std::string type, std::string name, const std::string& cgroup) {
  const auto read = [&](Knob knob) -> Content {
    const Expected<std::string> text = machine.tree.read(knob, cgroup);
    if (!text) return std::nullopt;
    const std::optional<std::int64_t> number = knob == Knob::cpus ? std::nullopt : host::parse_number(knob, *text);
    if (!number) return std::string(trim(*text));
    return *number == host::unlimited && knob != Knob::bvt ? "max" : std::to_string(*number);
  };
  return {.type = std::move(type),
          .name = std::move(name),
          .cgroup = cgroup,
          .shares = read(Knob::shares),
          .quota = read(Knob::quota),
          .memory = read(Knob::memory),
          .cpus = read(Knob::cpus),
          .bvt = read(Knob::bvt),
          .idle = read(Knob::idle)};
}

Content read_cookies(const Machine& machine, const std::string& cgroup) {
  if (machine.kernel.cookies != host::CookieSupport::works) return std::nullopt;
  std::set<std::string> cookies;
  for (const pid_t pid : machine.tree.processes(cgroup)) {
    if (const auto cookie = host::cookie_of(pid); cookie && pid != 0) cookies.insert(cookie_text(*cookie));
  }
  return cookies.empty() ? Content() : join(cookies, ",");
}

LiveCgroup read_pod(const Machine& machine, const std::string& cgroup, const std::string& directory, const Pod* pod) {
  LiveCgroup live = read_values(machine, "pod", pod != nullptr ? pod->full_name() : directory, cgroup);
  const std::optional<std::string> sandbox = pod != nullptr ? find_sandbox(*pod, machine) : std::nullopt;
  for (const std::string& name : machine.tree.children(Controller::cpu, cgroup)) {
    LiveCgroup& child = live.children.emplace_back(read_values(machine, "container", name, child_path(cgroup, name)));
    child.cookie = read_cookies(machine, child.cgroup);
    if (name == sandbox) child.type = child.name = "sandbox";
    for (const Container& container : pod != nullptr ? std::span(pod->containers) : std::span<const Container>()) {
      if (cgroup_name_of(container, machine.layout) == name) child.name = container.name;
    }
  }
  return live;
}

void sort_by_name(std::vector<LiveCgroup>& cgroups) {
  std::sort(cgroups.begin(), cgroups.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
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
    for (const auto& [key, content] : values) content ? json.member(key, *content) : json.key(key).null();
    if (!live.children.empty()) write_cgroups(json.key("children"), live.children, shares_key);
    json.end();
  }
  json.end();
}

bool has_weights(const Machine& machine) { return machine.tree.version() == host::CgroupVersion::v2; }

}  // namespace

std::vector<LiveCgroup> read_live_tree(const Machine& machine, const PodList& pods, const PausedPods& paused) {
  std::map<std::string, const Pod*> pod_at;
  for (const Pod* pod : pods) pod_at[cgroup_of(*pod, machine.layout)] = pod;
  std::vector<LiveCgroup> tiers;
  for (const KubeQos qos : host::kube_qos_classes) {
    const std::string& parent = machine.layout.tier(qos);
    LiveCgroup& tier = tiers.emplace_back(read_values(machine, "class", std::string(kube_qos_name(qos)), parent));
    for (const std::string& name : machine.tree.children(Controller::cpu, parent)) {
      const std::string cgroup = child_path(parent, name);
      if (cgroup == machine.layout.tier(KubeQos::burstable) || cgroup == machine.layout.tier(KubeQos::best_effort)) {
        continue;
      }
      const Pod* pod = pod_at[cgroup];
      LiveCgroup& live = tier.children.emplace_back(read_pod(machine, cgroup, name, pod));
      if (pod != nullptr) live.qos = qos_name(pod->qos);
      live.is_paused = paused.contains(live.name);
    }
    sort_by_name(tier.children);
  }
  return tiers;
}

void write_tree_table(Output& out, const std::vector<LiveCgroup>& tiers, const Machine& machine) {
  Table table(
      {"NAME", "QOS", has_weights(machine) ? "WEIGHT" : "SHARES", "QUOTA", "MEMORY", "CPUSET", "BVT", "COOKIE"});
  for (const LiveCgroup& tier : tiers) add_rows(table, tier, 0);
  table.write(out);
}

void write_tree_json(Output& out, const std::vector<LiveCgroup>& tiers, const Machine& machine) {
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("cgroups");
  write_cgroups(*json, tiers, has_weights(machine) ? "weight" : "shares");
  json->end();
}

}  // namespace koord::hook
