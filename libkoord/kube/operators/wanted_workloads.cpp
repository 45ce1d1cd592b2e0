#include "kube/operators/wanted_workloads.hpp"

#include "base/text.hpp"
#include "kube/workload_kinds/row_values.hpp"

namespace koord::kube {
namespace {

const doc::Value& part_of(const doc::Value& object, std::string_view key) {
  static const doc::Value absent;
  const doc::Value* member = object.find(key);
  return member != nullptr ? *member : absent;
}

bool says_nothing(const doc::Value& value) {
  return value.type() == doc::Type::null || (value.is_container() && value.children().empty());
}

doc::Value items_over(const doc::Value& base, const doc::Value& top, doc::TreeBuilder& tree) {
  std::vector<doc::Value> items(base.children().begin(), base.children().end());
  for (const doc::Value& item : top.children()) {
    const auto own = std::ranges::find(items, part_of(item, "name").text(),
                                       [](const doc::Value& known) { return part_of(known, "name").text(); });
    if (own == items.end()) {
      items.push_back(item);
      continue;
    }
    for (const doc::Value& member : item.children()) {
      if (!says_nothing(member)) *own = tree.with(*own, {member.key()}, member);
    }
  }
  return tree.array(items);
}

/// An operator knows the image of a container that its object only adds to.
doc::Value with_images(doc::Value pod, doc::TreeBuilder& tree) {
  for (const std::string_view key : {"containers", "initContainers"}) {
    std::vector<doc::Value> containers;
    for (const doc::Value& container : part_of(part_of(pod, "spec"), key).children()) {
      const bool has_image = !part_of(container, "image").text().empty();
      containers.push_back(has_image ? container : tree.with(container, {"image"}, tree.string("unknown")));
    }
    if (!containers.empty()) pod = tree.with(pod, {"spec", key}, tree.array(containers));
  }
  return pod;
}

/// Outside a StatefulSet, each pod's claims come and go with it.
doc::Value with_ephemeral_claims(const doc::Value& pod, const doc::Value& claims, doc::TreeBuilder& tree) {
  std::vector<doc::Value> volumes;
  for (const doc::Value& claim : claims.children()) {
    const doc::Value named = tree.with({}, {"name"}, part_of(part_of(claim, "metadata"), "name"));
    volumes.push_back(tree.with(named, {"ephemeral", "volumeClaimTemplate", "spec"}, part_of(claim, "spec")));
  }
  return template_over(pod, tree.with({}, {"spec", "volumes"}, tree.array(volumes)), tree);
}

/// A row may give a label a number or a truth value.
doc::Value as_labels(const doc::Value& values, doc::TreeBuilder& tree) {
  std::vector<doc::Value> labels;
  for (const doc::Value& label : values.children())
    labels.push_back(tree.member(label.key(), tree.string(label.text())));
  return tree.object(labels);
}

doc::Value selector_of(const doc::Value& named, const doc::Value& labels, std::string_view name,
                       doc::TreeBuilder& tree) {
  if (!says_nothing(named)) return as_labels(named, tree);
  if (!says_nothing(labels)) return labels;
  return tree.with({}, {"koordctl.koordinator.sh/workload"}, tree.string(name.substr(0, 63)));
}

doc::Value metadata_of(std::string_view name, const doc::Field& row, const Meta& owner, doc::TreeBuilder& tree) {
  const doc::Value reference[] = {
      tree.object(std::array{tree.member("apiVersion", row["apiVersion"].value()),
                             tree.member("kind", row["kind"].value()), tree.member("name", tree.string(owner.name)),
                             tree.member("uid", tree.string(owner.is_raw() ? "stand-in" : owner.uid)),
                             tree.member("controller", doc::Value(doc::Type::boolean, std::string_view("true"), 0))})};
  return tree.object(std::array{tree.member("name", tree.string(name)), tree.member("namespace", tree.string(owner.ns)),
                                tree.member("uid", tree.string("stand-in")),
                                tree.member("ownerReferences", tree.array(reference))});
}

/// An input that lacks the cluster's Namespaces and all its storage was not meant to say that there is none.
bool tells_of_storage(const Inventory& inventory) {
  return !inventory.storage_classes.empty() || !inventory.volumes.empty() || inventory.coverage.has("Namespace");
}

class GroupMaker {
 public:
  GroupMaker(const doc::Field& row, const doc::Field& object, const Meta& owner, doc::TreeBuilder& tree,
             Inventory& inventory)
      : row_(row), object_(object), owner_(owner), tree_(tree), inventory_(inventory) {}

  WantedWorkload make(const doc::Field& made, const RowValues& values) {
    const std::string_view kind_name = made["kind"].string();
    const std::string name = made["name"] ? std::string(values.of(made["name"]).text()) : owner_.name;
    if (name.empty()) object_.fail("lacks a name for one of its groups of pods");
    const doc::Value stated = layered(values.of(made["template"]));
    doc::Value pod = made["defaults"] ? template_over(layered(values.of(made["defaults"])), stated, tree_) : stated;
    const doc::Value labels = as_labels(part_of(part_of(pod, "metadata"), "labels"), tree_);
    const doc::Value selector = selector_of(values.of(made["selector"]), labels, name, tree_);
    pod = with_images(tree_.with(pod, {"metadata", "labels"}, tree_.overlaid(labels, selector)), tree_);

    doc::Value spec = tree_.overlaid(tree_.object(), values.of(made["spec"]));
    if (const doc::Value claims = claims_of(made, values); !says_nothing(claims) && kind_name == "StatefulSet") {
      spec = tree_.with(spec, {"volumeClaimTemplates"}, claims);
    } else if (!says_nothing(claims)) {
      pod = with_ephemeral_claims(pod, claims, tree_);
    }
    spec = tree_.with(spec, {"template"}, pod);
    if (kind_name != "Job") spec = tree_.with(spec, {"selector", "matchLabels"}, selector);
    if (kind_name != "DaemonSet") {
      spec = tree_.with(spec, {kind_name == "Job" ? "parallelism" : "replicas"}, values.of(made["replicas"]));
    }
    const doc::Value whole = object_made_by(owner_, row_, kind_name, name, spec, tree_);
    return {decode(doc::TreeBuilder::document(whole, object_), made), doc::TreeBuilder::document(stated, object_)};
  }

 private:
  /// One template, or a list of them of which the last is on top.
  doc::Value layered(const doc::Value& layers) {
    if (layers.type() != doc::Type::array) return tree_.overlaid(tree_.object(), layers);
    doc::Value pod = tree_.object();
    for (const doc::Value& layer : layers.children()) pod = template_over(pod, layer, tree_);
    return pod;
  }

  doc::Value claims_of(const doc::Field& made, const RowValues& values) {
    const doc::Value claims = values.of(made["claims"]);
    if (says_nothing(claims) || tells_of_storage(inventory_)) return claims;
    inventory_.notes.assume("storage-not-in-input",
                            "the input has no storage, so the pods that operators make are taken to get their disks");
    return {};
  }

  Workload decode(const doc::Document& document, const doc::Field& made) {
    using enum Workload::Kind;
    constexpr Workload::Kind kinds[] = {deployment, stateful_set, daemon_set, job};
    const Workload::Kind kind = kinds[made["kind"].choice({"Deployment", "StatefulSet", "DaemonSet", "Job"})];
    // An add-on's version of a pod's field may have members of its own.
    Notes ignored = inventory_.notes.with_same_acceptance();
    Workload workload = Workload::decode(document.root(), kind, inventory_.specs, ignored, /*keep_template=*/true);
    workload.meta.document = document;
    workload.meta.source.order = owner_.source.order;
    workload.stands_for_its_owner = true;
    // The operator completes the template, with security settings too.
    if (made["defaults"]) workload.pod.security = nullptr;
    return workload;
  }

  const doc::Field &row_, &object_;
  const Meta& owner_;
  doc::TreeBuilder& tree_;
  Inventory& inventory_;
};

}  // namespace

doc::Value object_made_by(const Meta& owner, const doc::Field& row, std::string_view kind, std::string_view name,
                          const doc::Value& spec, doc::TreeBuilder& tree) {
  return tree.object(std::array{tree.member("apiVersion", tree.string(find_built_in_kind(kind)->api_version)),
                                tree.member("kind", tree.string(kind)),
                                tree.member("metadata", metadata_of(name, row, owner, tree)),
                                tree.member("spec", spec)});
}

doc::Value template_over(const doc::Value& base, const doc::Value& top, doc::TreeBuilder& tree) {
  doc::Value pod = base;
  if (const doc::Value& metadata = part_of(top, "metadata"); !says_nothing(metadata)) {
    pod = tree.with(pod, {"metadata"}, tree.overlaid(part_of(base, "metadata"), metadata));
  }
  for (const doc::Value& member : part_of(top, "spec").children()) {
    if (says_nothing(member)) continue;
    const bool is_by_name =
        is_one_of(member.key(), {"containers", "initContainers", "volumes"}) && member.type() == doc::Type::array;
    const doc::Value& own = part_of(part_of(base, "spec"), member.key());
    pod = tree.with(pod, {"spec", member.key()}, is_by_name ? items_over(own, member, tree) : member);
  }
  return pod;
}

std::vector<WantedWorkload> wanted_workloads(const doc::Field& row, const doc::Field& object, const Meta& owner,
                                             const doc::Field& referred, Inventory& inventory) {
  doc::TreeBuilder tree(object.value().line());
  RowValues of_object = RowValues(object, tree).with("ref", referred.value());
  if (row["spec"]) of_object = of_object.with("spec", of_object.of(row["spec"]));
  GroupMaker maker(row, object, owner, tree, inventory);
  std::vector<WantedWorkload> wanted;
  for (const doc::Field made : row["makes"].items()) {
    const RowValues base = made["with"] ? of_object.with("item", of_object.of(made["with"])) : of_object;
    for (const RowValues& values : made["each"] ? base.for_each(made["each"], "item") : std::vector{base}) {
      if (values.conditions_hold(made)) wanted.push_back(maker.make(made, values));
      values.check_group_count(std::ssize(wanted));
    }
  }
  return wanted;
}

}  // namespace koord::kube
