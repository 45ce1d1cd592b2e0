#include "hook/report/doctor.hpp"

#include "base/table.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/writer.hpp"
#include "hook/apply/state.hpp"
#include "hook/report/doctor_neighbours.hpp"

namespace koord::hook {
namespace {

using host::Controller;
using host::CookieSupport;
using Status = Finding::Status;

Table::Cell status_cell(Status status) {
  switch (status) {
    case Status::ok: return {"ok", Colour::green};
    case Status::unsupported: return {"unsupported", Colour::yellow};
    case Status::failed: break;
  }
  return {"failed", Colour::red};
}

Finding examine_cgroups(const TargetNode& target) {
  if (!target.tree.has(Controller::cpu)) {
    return {"cgroups", Status::failed, "none are mounted", "mount the host's /sys/fs/cgroup, or see --cgroup-root-dir"};
  }
  const std::string found = fmt::format("{}, at {}{}", target.tree.mode(), target.tree.path(Controller::cpu, ""),
                                        target.tree.is_kernel() ? "" : " (a plain directory tree)");
  if (target.tree.is_writable()) return {"cgroups", Status::ok, found};
  return {"cgroups", Status::failed, found + ", and not writable", "run as root, with the cgroups mounted read-write"};
}

Finding examine_kubepods(const TargetNode& target) {
  if (!target.has_kubepods) {
    return {"kubepods", Status::failed, "the kubelet's cgroup was not found",
            "start the kubelet, or name its cgroupRoot with --kubelet-cgroup-root"};
  }
  return {"kubepods", Status::ok,
          fmt::format("{}, with the {} driver", target.layout.qos_cgroup(KubeQos::guaranteed), target.layout.driver())};
}

Finding examine_file(const TargetNode& target, host::CgroupFile cgroup_file, std::string name, std::string fix) {
  const std::string& cgroup = target.layout.qos_cgroup(KubeQos::best_effort);
  const std::string_view file = host::file_name(cgroup_file, target.tree.version());
  if (target.tree.read(cgroup_file, cgroup)) return {std::move(name), Status::ok, std::string(file)};
  return {std::move(name), Status::unsupported, fmt::format("{} has no {}", cgroup, file), std::move(fix)};
}

Finding examine_topology(const TargetNode& target) {
  const CpuFacts facts = target.cpu_facts();
  if (facts.cpus.empty()) {
    return {"topology", Status::unsupported, "sysfs lists no CPUs, so there are no pools",
            "see --sys-root-dir, or give a NodeResourceTopology"};
  }
  if (!facts.kubelet_fault.empty()) {
    return {"topology", Status::unsupported, facts.kubelet_fault, "run as root, or see --var-lib-kubelet-dir"};
  }
  std::set<int> nodes;
  for (const host::Cpu& cpu : facts.cpus) nodes.insert(cpu.node);
  return {"topology", Status::ok,
          fmt::format("CPUs {} on {}; the kubelet's policy is {}", host::ids_of(facts.cpus).text(),
                      counted(nodes.size(), "NUMA node"), facts.kubelet.is_static ? "static" : "none")};
}

Finding examine_group_identity(const host::KernelFeatures& kernel) {
  if (!kernel.bvt) {
    return {"group identity", Status::unsupported, "the kernel has no cpu.bvt_warp_ns",
            "boot an Anolis or Alibaba Cloud Linux kernel, or use the cpuPolicy coreSched with schedIdle"};
  }
  const bool is_off = kernel.state(host::Switch::group_identity) == false;
  return {"group identity", Status::ok, is_off ? "switched off until a NodeSLO enables it" : "cpu.bvt_warp_ns"};
}

Finding examine_cookies(CookieSupport support) {
  Finding finding{"core scheduling", Status::unsupported, std::string(host::cookie_obstacle(support))};
  switch (support) {
    case CookieSupport::works:
      if (host::cookie_of(0).value_or(0) == 0) return {finding.name, Status::ok, "prctl(PR_SCHED_CORE)"};
      return {finding.name, Status::unsupported, "this process has a cookie, so it cannot clear others'",
              fmt::format("label its pod {}=SYSTEM", koordinator::label::qos_class)};
    case CookieSupport::switched_off: return {finding.name, Status::ok, "switched off until a NodeSLO enables it"};
    case CookieSupport::not_in_kernel: finding.fix = "boot Linux 5.14 or later with CONFIG_SCHED_CORE=y"; break;
    case CookieSupport::no_smt: finding.fix = "turn SMT on; without it, tasks never share a core anyway"; break;
    case CookieSupport::plain_tree: finding.fix = "run on the node itself"; break;
  }
  return finding;
}

Finding examine_state(const HostPaths& paths) {
  try {
    std::string message =
        fmt::format("{} to undo in {}", counted(read_journal(paths).size(), "value"), paths.state_directory());
    if (is_daemon_running(paths)) message += "; hook serve is running";
    std::vector<std::string> paused;
    for (const auto& [pod, until] : read_pauses(paths))
      paused.push_back(until ? pod + " until " + timestamp_text(*until) : pod);
    if (!paused.empty()) message += "; paused: " + join(paused, ", ");
    if (!is_journal_in_memory(paths) && !are_pauses_in_memory(paths)) return {"state", Status::ok, message};
    return {"state", Status::unsupported, message + "; kept in memory, as the disk was full", "make room on that disk"};
  } catch (const Error& error) {
    return {"state", Status::failed, error.what(), "repair the file, or move it away and lose what it records"};
  }
}

}  // namespace

std::vector<Finding> examine(const ObservedNode& node, const std::string& nri_socket) {
  const TargetNode& target = node.target;
  std::vector<Finding> findings = {examine_cgroups(target), examine_kubepods(target)};
  if (target.has_kubepods) {
    const auto enable = [](std::string_view name) {
      return fmt::format("enable the {} controller for kubepods", name);
    };
    findings.insert(
        findings.end(),
        {examine_file(target, host::CgroupFile::quota, "quota", enable("cpu") + ", with CONFIG_CFS_BANDWIDTH=y"),
         examine_file(target, host::CgroupFile::memory, "memory", enable("memory")),
         examine_file(target, host::CgroupFile::cpus, "cpuset", enable("cpuset")),
         examine_file(target, host::CgroupFile::idle, "idle classes", "boot Linux 5.15 or later")});
  }
  const Finding nri = examine_nri(nri_socket);
  findings.insert(findings.end(), {examine_topology(target), examine_group_identity(target.kernel),
                                   examine_cookies(target.kernel.cookies), examine_runtime(target, nri), nri,
                                   examine_state(target.paths)});
  if (target.is_unit(target.layout.qos_cgroup(KubeQos::guaranteed))) findings.push_back(examine_systemd(target));
  for (Finding& finding : examine_koordlet(node)) findings.push_back(std::move(finding));
  return findings;
}

void write_findings_table(Output& out, const std::vector<Finding>& findings) {
  Table table;
  for (const Finding& finding : findings) {
    table.add({finding.name, status_cell(finding.status), finding.message});
    if (!finding.fix.empty()) table.add({"", "", {"fix: " + finding.fix, Colour::dim}});
  }
  table.write(out);
}

void write_findings_json(Output& out, const std::vector<Finding>& findings) {
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("checks").begin_array();
  for (const Finding& finding : findings) {
    json->begin_object().member("name", finding.name).member("status", status_cell(finding.status).text);
    json->member("message", finding.message);
    if (!finding.fix.empty()) json->member("fix", finding.fix);
    json->end();
  }
  json->end().end();
}

}  // namespace koord::hook
