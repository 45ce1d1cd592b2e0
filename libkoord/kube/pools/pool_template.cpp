#include "kube/pools/pool_template.hpp"

#include <fmt/core.h>

#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "kube/api/fields.hpp"
#include "kube/pools/reservations.hpp"
#include "kube/read/load.hpp"

namespace koord::kube {
namespace {

void check_has_room(const Node& node, const doc::Field& field) {
  for (const char* resource : {"cpu", "memory"}) {
    if (node.allocatable[resource] <= Quantity()) field.fail(fmt::format("leaves no {} for pods", resource));
  }
}

/// It is kept as a document, so that a state can be written with copies of it.
doc::Document document_of_node(const std::string& name) {
  const std::string text = doc::json_text([&](doc::Writer& out) {
    out.begin_object().member("apiVersion", "v1").member("kind", "Node");
    out.key("metadata").begin_object().member("name", name).end().end();
  });
  return doc::parse_json(text, name);
}

void apply_reservations(Node& node, const doc::Field& field, Notes& notes) {
  constexpr std::int64_t most_millicores = 10'000'000, most_bytes = std::int64_t{1} << 50;
  const Machine machine{std::min(node.capacity["cpu"].millis(), most_millicores),
                        std::min(node.capacity["memory"].units(), most_bytes), node.capacity["pods"].units(),
                        node.meta.labels[arch_label] == "arm64"};
  const Room room = room_of(machine, static_cast<Provider>(field["provider"].choice(provider_names)));
  node.capacity.set("memory", Quantity::of_units(room.memory_capacity));
  node.allocatable.set("cpu", Quantity::of_millis(room.millicores));
  node.allocatable.set("memory", Quantity::of_units(room.memory));
  check_has_room(node, field);
  notes.assume("allocatable-estimated",
               fmt::format("by the published reservations of {}, a node of {} with room for {} pods has {} of cpu and "
                           "{} of memory for them",
                           field["provider"].string(), node.meta.name, machine.pods, node.allocatable["cpu"].text(),
                           node.allocatable["memory"].text()));
}

NodeTemplate decode_short_template(const doc::Field& field, const std::string& name, Notes& notes) {
  field.allow_only({"cpu", "memory", "pods", "provider", "resources", "labels", "taints"});
  Node node{.meta = {.name = name, .labels = Labels::decode(field["labels"]), .source = source_of(field)}};
  node.meta.document = document_of_node(name);
  for (const doc::Field label : field["labels"].members()) {
    check_name(label, label.key(), NameRule::label_key);
    check_name(label, label.string(""), NameRule::label_value);
  }
  for (const doc::Field taint : field["taints"].items()) {
    taint.allow_only({"key", "value", "effect"});
    node.taints.push_back(Taint::decode(taint));
  }
  node.capacity = ResourceList::decode(field["resources"], notes);
  for (const char* resource : {"cpu", "memory", "pods"}) {
    if (field["resources"][resource]) field["resources"][resource].fail("belongs beside resources, not in it");
  }
  node.capacity.set("cpu", field["cpu"].quantity().rounded_to_millis());
  node.capacity.set("memory", field["memory"].quantity().rounded_to_millis());
  node.capacity.set("pods", Quantity::of_units(field["pods"].integer_in(1, 100'000, 110)));
  if (node.capacity["memory"].units() < 1 << 20)
    field["memory"].fail("is less than a megabyte", "give it a unit, as in 16Gi");
  node.allocatable = node.capacity;
  check_has_room(node, field);
  if (field["provider"]) apply_reservations(node, field, notes);
  return {std::move(node)};
}

}  // namespace

NodeTemplate decode_pool_template(const doc::Field& field, const std::string& name, Notes& notes) {
  const bool is_list = field.type() == doc::Type::array;
  if (!is_list && !field["kind"] && !field["apiVersion"] && !field["metadata"] && !field["status"])
    return decode_short_template(field, name, notes);
  Inventory objects;
  objects.notes = notes.with_same_acceptance();
  const auto load = [&](const doc::Field& object) {
    load_object({object["apiVersion"].string(""), object["kind"].string(), object}, {.keep_documents = true}, objects);
  };
  if (is_list) {
    for (const doc::Field object : field.items()) load(object);
  } else {
    load(field);
  }
  notes.add_all(objects.notes);
  std::vector<NodeTemplate> templates = templates_in(objects);
  if (templates.size() != 1) field.fail("must hold one Node");
  check_has_room(templates.front().node, field);
  return std::move(templates.front());
}

}  // namespace koord::kube
