#include "base/table.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "hook/report/explanation.hpp"
#include "hook/report/plan_report.hpp"
#include "hook/report/value_text.hpp"

namespace koord::hook {
namespace {

std::string pod_heading(const Explanation& explanation) {
  const Pod& pod = explanation.pod;
  std::string heading = fmt::format("pod {}: {}", pod.full_name(), kube_qos_name(pod.kube_qos));
  if (pod.qos != QosClass::none) heading += fmt::format(", {}", name_of(pod.qos));
  if (explanation.is_paused) heading += ", paused";
  if (explanation.pause_end) heading += " until " + timestamp_text(*explanation.pause_end);
  return heading;
}

std::string remarks_on(const ExplainedValue& value, const TargetNode& target) {
  const auto why = [](const ExplainedValue::Setting& setting) {
    return setting.reason.empty() ? setting.hook : setting.hook + ": " + setting.reason;
  };
  std::vector<std::string> remarks;
  if (value.set && !value.pending) remarks.push_back(why(*value.set));
  if (value.has_drifted) remarks.emplace_back("changed since by someone else");
  if (value.pending) {
    remarks.push_back(fmt::format("due to become {}, by {}", readable_value(value.where, value.pending->value, target),
                                  why(*value.pending)));
  }
  return join(remarks, "; ");
}

std::vector<Table::Cell> explained_row(const ExplainedValue& value, bool knows_spec, const TargetNode& target) {
  const auto readable = [&](const Content& content) { return readable_value(value.where, content, target); };
  const std::string unasked = knows_spec ? "-" : "?";
  return {"  " + setting_name(value.where, target),
          value.asked.empty() ? unasked : value.asked,
          readable(value.from_kubelet),
          value.set ? readable(value.set->value) : "-",
          {readable(value.in_kernel), value.has_drifted || value.pending ? Colour::red : Colour::none},
          remarks_on(value, target)};
}

std::string cgroup_label(const ExplainedCgroup& cgroup) {
  if (cgroup.type == "pod") return "whole pod";
  return cgroup.type == "sandbox" ? "sandbox" : "container " + cgroup.name;
}

void write_kernel_text(doc::Writer& json, std::string_view key, const Content& content) {
  if (content) {
    json.member(key, trim(*content));
  } else {
    json.key(key).null();
  }
}

void write_setting(doc::Writer& json, std::string_view key, const std::optional<ExplainedValue::Setting>& setting) {
  if (!setting) {
    json.key(key).null();
    return;
  }
  json.key(key).begin_object(true);
  write_kernel_text(json, "value", setting->value);
  json.member("gate", setting->hook).member("reason", setting->reason).end();
}

void write_explained_value(doc::Writer& json, const ExplainedValue& value, const TargetNode& target) {
  json.begin_object().member("file", value.where.file).member("path", target.path(value.where));
  write_kernel_text(json, "asked", value.asked.empty() ? Content() : value.asked);
  write_kernel_text(json, "kubelet", value.from_kubelet);
  write_setting(json, "set", value.set);
  write_kernel_text(json, "kernel", value.in_kernel);
  json.member("drifted", value.has_drifted);
  write_setting(json, "pending", value.pending);
  json.end();
}

}  // namespace

void write_explanation_table(Output& out, const Explanation& explanation, const TargetNode& target, bool shows_paths) {
  out.print("{}\n\n", paint(out, Colour::bold, pod_heading(explanation)));
  Table values({"VALUE", "ASKED FOR", "KUBELET GAVE", "HOOKS SET", "KERNEL HAS", "WHY"});
  Table effects;
  for (const ExplainedCgroup& cgroup : explanation.cgroups) {
    const bool is_running = !cgroup.cgroup.empty();
    values.add({{cgroup_label(cgroup), Colour::bold}, is_running ? "" : "(not running)"});
    for (const ExplainedValue& value : cgroup.values) {
      std::vector<Table::Cell> row = explained_row(value, explanation.knows_spec, target);
      if (shows_paths) row.emplace_back(target.path(value.where), Colour::dim);
      values.add(std::move(row));
    }
    if (cgroup.type != "sandbox" && (is_running || cgroup.effect.oom_kills)) {
      effects.add({cgroup_label(cgroup), cgroup.effect.text()});
    }
  }
  values.write(out);
  write_creation_table(out, explanation.plan);
  out.print("\n{}\n", paint(out, Colour::bold, "Effect"));
  effects.write(out, "  ");
  if (!explanation.knows_spec) out.print("\nFor what it asked for, and why, give -f, --kubelet-url or --kube-api.\n");
}

void write_explanation_json(Output& out, const Explanation& explanation, const TargetNode& target) {
  const Pod& pod = explanation.pod;
  const std::unique_ptr<doc::Writer> writer = doc::json_writer(out);
  doc::Writer& json = writer->begin_object().member("apiVersion", doc::api_version).member("pod", pod.full_name());
  json.member("qosClass", kube_qos_name(pod.kube_qos));
  if (explanation.knows_spec) json.member("qos", name_of(pod.qos));
  json.member("paused", explanation.is_paused);
  if (explanation.pause_end) json.member("pausedUntil", timestamp_text(*explanation.pause_end));
  json.key("cgroups").begin_array();
  for (const ExplainedCgroup& cgroup : explanation.cgroups) {
    json.begin_object().member("type", cgroup.type).member("name", cgroup.name);
    write_kernel_text(json, "cgroup", cgroup.cgroup.empty() ? Content() : cgroup.cgroup);
    json.key("values").begin_array();
    for (const ExplainedValue& value : cgroup.values) write_explained_value(json, value, target);
    json.end();
    cgroup.effect.write_members(json);
    json.end();
  }
  json.end();
  write_creation_and_notes(json, explanation.plan);
  json.end();
}

}  // namespace koord::hook
