#include "kube/controllers/edits.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/controllers/deletion.hpp"

namespace koord::kube {
namespace {

using Kind = Workload::Kind;

LabelSelector parse_selector(const Edits::Text& selector) {
  if (trim(selector.text).empty()) throw Error::bad_input("is empty, which would select everything", selector.place);
  try {
    return LabelSelector::parse(selector.text);
  } catch (const Error& error) {
    throw error.within(selector.place);
  }
}

Workload& workload_to_edit(std::string_view name, std::string_view ns, std::initializer_list<Kind> kinds,
                           const Place& place, Inventory& inventory) {
  const Workload& found = find_workload(name, ns, kinds, place, inventory);
  return *inventory.workloads_of(found.kind).find(found.meta.ns, found.meta.name);
}

void scale(const Edits::Text& edit, std::string_view ns, Inventory& inventory) {
  const std::size_t equals = edit.text.rfind('=');
  const std::optional<std::int64_t> replicas =
      equals != std::string::npos ? parse_integer(edit.text.substr(equals + 1)) : std::nullopt;
  if (!replicas || *replicas < 0 || *replicas > INT32_MAX) {
    throw Error::bad_input("must be NAMESPACE/NAME=N, where N is a number of replicas", edit.place);
  }
  Workload& workload = workload_to_edit(
      edit.text.substr(0, equals), ns,
      {Kind::deployment, Kind::stateful_set, Kind::replica_set, Kind::replication_controller}, edit.place, inventory);
  if (const Workload* owner = inventory.controller_of(workload.meta)) {
    throw Error::bad_input(fmt::format("{} would scale it back", owner->title()), edit.place, "scale that");
  }
  workload.scale_to(*replicas);
  workload.is_scaled_by_hand = true;
}

std::int64_t moment_after_restart_of(const Workload& workload) {
  return parse_timestamp(workload.restarted_at).value_or(0) + 1;
}

/// A restart's time must differ from that of every earlier one, or it would be a rollback.
std::int64_t moment_after_all_revisions(const Inventory& inventory) {
  std::int64_t moment = inventory.newest_timestamp;
  for (const ObjectList<Workload>* list : {&inventory.workloads_of(Kind::replica_set), &inventory.revisions}) {
    for (const Workload& revision : *list) moment = std::max(moment, moment_after_restart_of(revision));
  }
  return moment;
}

void restart(const Edits::Text& edit, std::string_view ns, std::int64_t now, Inventory& inventory) {
  Workload& workload =
      workload_to_edit(edit.text, ns, {Kind::deployment, Kind::stateful_set, Kind::daemon_set}, edit.place, inventory);
  if (workload.is_paused)
    throw Error::bad_input(fmt::format("{} is paused, so kubectl would not restart it", workload.title()), edit.place);
  workload.keep_live();
  workload.restarted_at = timestamp_text(std::max(now, moment_after_restart_of(workload)));
}

/// The effect is `any` if the text has none.
Taint parse_taint(const Edits::Text& edit) {
  const std::size_t colon = edit.text.rfind(':');
  const std::string pair = edit.text.substr(0, colon);
  const std::size_t equals = pair.find('=');
  Taint taint{pair.substr(0, equals), equals != std::string::npos ? pair.substr(equals + 1) : "", Effect::any};
  for (const Effect effect : {Effect::no_schedule, Effect::prefer_no_schedule, Effect::no_execute}) {
    if (colon != std::string::npos && edit.text.substr(colon + 1) == effect_name(effect)) taint.effect = effect;
  }
  if (!is_label_key(taint.key) || !is_label_value(taint.value) ||
      (colon != std::string::npos && taint.effect == Effect::any)) {
    throw Error::bad_input("must be KEY=VALUE:EFFECT, with NoSchedule, PreferNoSchedule or NoExecute", edit.place);
  }
  return taint;
}

std::size_t remove_taint(Node& node, const Taint& taint) {
  return std::erase_if(node.taints, [&](const Taint& own) {
    return own.key == taint.key && (taint.effect == Effect::any || own.effect == taint.effect);
  });
}

void change_taints(const Edits::TaintChange& change, Inventory& inventory) {
  const std::vector<std::string> names = select_nodes(change.nodes, inventory);
  for (const Edits::Text& edit : change.removed) {
    std::size_t removed = 0;
    for (const std::string& name : names) removed += remove_taint(*inventory.nodes.find(name), parse_taint(edit));
    if (removed == 0) throw Error::bad_input("none of the nodes has that taint", edit.place);
  }
  for (const Edits::Text& edit : change.added) {
    const Taint taint = parse_taint(edit);
    if (taint.effect == Effect::any) throw Error::bad_input("needs an effect, as in KEY=VALUE:NoSchedule", edit.place);
    for (const std::string& name : names) {
      Node& node = *inventory.nodes.find(name);
      remove_taint(node, taint);
      node.taints.push_back(taint);
    }
  }
}

/// Whether an operator's object of that kind and NS/NAME has its pods through this workload. A ReplicaSet has only
/// those of one revision.
bool serves(const Workload& workload, std::string_view kind, std::string_view key) {
  const Owner& owner = workload.meta.controller;
  return owner && workload.kind != Kind::replica_set && find_built_in_kind(owner.kind) == nullptr &&
         names_kind(kind, owner.kind) && key == workload.meta.ns + "/" + owner.name;
}

}  // namespace

bool Edits::names(const Meta& workload) const {
  const auto is_its_name = [&](std::string_view text) {
    text = text.substr(0, text.find('='));
    return text == workload.key() || text.ends_with("/" + workload.key()) ||
           (text == workload.name && ns == workload.ns);
  };
  return std::ranges::any_of(scaled, is_its_name, &Text::text) ||
         std::ranges::any_of(restarted, is_its_name, &Text::text) || std::ranges::any_of(inspected, is_its_name);
}

const Workload& find_workload(std::string_view name, std::string_view ns, std::initializer_list<Kind> kinds,
                              const Place& place, const Inventory& inventory) {
  std::vector<std::string_view> parts = split(name, "/");
  if (parts.size() == 1) parts.insert(parts.begin(), ns);
  if (parts.size() != 2 && parts.size() != 3)
    throw Error::bad_input("must be NAMESPACE/NAME or KIND/NAMESPACE/NAME", place);
  const std::string key = fmt::format("{}/{}", parts[parts.size() - 2], parts.back());
  std::vector<const Workload*> found;
  std::vector<const ObjectList<Workload>*> of_its_kind;
  for (const Kind kind : kinds) {
    const ObjectList<Workload>& list = inventory.workloads_of(kind);
    if (list.empty()) continue;
    if (parts.size() == 2 || names_kind(parts.front(), list[0].kind_name())) {
      of_its_kind.push_back(&list);
      if (const Workload* named = list.find(parts[parts.size() - 2], parts.back())) found.push_back(named);
      continue;
    }
    for (const Workload& workload : list) {
      if (serves(workload, parts.front(), key)) found.push_back(&workload);
    }
  }
  if (found.size() > 1 && parts.size() == 3) {
    throw Error::bad_input(fmt::format("{} has several groups of pods", name), place,
                           fmt::format("name one, such as {} or {}", found[0]->meta.key(), found[1]->meta.key()));
  }
  if (found.size() > 1) {
    throw Error::bad_input(fmt::format("{} and {} both have that name", found[0]->title(), found[1]->title()), place,
                           "give KIND/NAMESPACE/NAME");
  }
  if (found.empty()) {
    std::vector<std::string> keys;
    for (const ObjectList<Workload>* list : of_its_kind) {
      for (const Workload& workload : *list) keys.push_back(workload.meta.key());
    }
    throw Error::bad_input(fmt::format("there is no workload {} that this applies to", name), place,
                           did_you_mean(key, std::vector<std::string_view>(keys.begin(), keys.end())));
  }
  return *found.front();
}

std::vector<std::string> select_nodes(const Edits::Text& text, const Inventory& inventory) {
  // A node's name may be longer than a label's key can be.
  const Node* named = inventory.nodes.find(trim(text.text));
  const LabelSelector selector =
      named != nullptr && !is_label_key(named->meta.name) ? LabelSelector() : parse_selector(text);
  std::vector<std::string> names;
  for (const Node& node : inventory.nodes) {
    if (!node.planned && selector.matches(node.meta.labels)) names.push_back(node.meta.name);
  }
  if (names.empty() && named != nullptr) names.push_back(named->meta.name);
  if (names.empty()) throw Error::bad_input(fmt::format("no node matches {}", selector.text()), text.place);
  return names;
}

void set_unschedulable(Node& node, bool unschedulable) {
  node.unschedulable = unschedulable;
  remove_taint(node, cordon_taint());
  if (unschedulable) node.taints.push_back(cordon_taint());
}

std::vector<std::string> apply_edits(const Edits& edits, Inventory& inventory) {
  for (const Edits::Text& edit : edits.scaled) scale(edit, edits.ns, inventory);
  const std::int64_t now = edits.restarted.empty() ? 0 : moment_after_all_revisions(inventory);
  for (const Edits::Text& edit : edits.restarted) restart(edit, edits.ns, now, inventory);
  for (const Edits::Text& edit : edits.uncordoned) {
    for (const std::string& name : select_nodes(edit, inventory)) set_unschedulable(*inventory.nodes.find(name), false);
  }
  for (const Edits::Text& edit : edits.cordoned) {
    for (const std::string& name : select_nodes(edit, inventory)) set_unschedulable(*inventory.nodes.find(name), true);
  }
  for (const Edits::TaintChange& change : edits.tainted) change_taints(change, inventory);
  Deletion deletion(inventory);
  for (const Edits::Text& edit : edits.deleted) deletion.add_named(edit.text, edits.ns, edit.place);
  for (const Edits::Text& edit : edits.pruned) deletion.add_pruned(parse_selector(edit), edit.place);
  return deletion.carry_out();
}

}  // namespace koord::kube
