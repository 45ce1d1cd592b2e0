#include "sim/commands/steps_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"

namespace koord::sim {
namespace {

kube::Edits::Text decode_text(const doc::Field& field) {
  if (trim(field.string()).empty()) field.fail("is empty");
  return {field.text(), field.place()};
}

/// One text, or a list of them.
std::vector<kube::Edits::Text> decode_texts(const doc::Field& field) {
  if (!field) return {};
  if (field.type() != doc::Type::array) return {decode_text(field)};
  if (field.items().empty()) field.fail("is empty");
  return doc::decode_each(field, decode_text);
}

kube::Edits::TaintChange decode_taint_change(const doc::Field& field) {
  field.allow_only({"nodes", "add", "remove"});
  if (!field["add"] && !field["remove"]) field.fail("changes nothing", "give it add or remove");
  return {decode_text(field["nodes"]), decode_texts(field["add"]), decode_texts(field["remove"])};
}

Step decode_step(const doc::Field& entry, std::size_t number, const std::filesystem::path& directory) {
  entry.allow_only(
      {"name", "apply", "prune", "delete", "scale", "restart", "cordon", "uncordon", "taint", "drain", "loss"});
  for (const doc::Field member : entry.members()) {
    if (!member) member.fail("has no value", "give it one, or leave it out");
  }
  if (entry["loss"] && !entry["drain"]) entry["loss"].fail("means nothing without drain");
  if (entry.members().size() == (entry["name"] ? 1 : 0)) entry.fail("does nothing");
  Step step{.name = std::string(entry["name"].string(fmt::format("step {}", number)))};
  for (const kube::Edits::Text& path : decode_texts(entry["apply"])) step.files.push_back(directory / path.text);
  step.edits = {.deleted = decode_texts(entry["delete"]),
                .pruned = decode_texts(entry["prune"]),
                .scaled = decode_texts(entry["scale"]),
                .restarted = decode_texts(entry["restart"]),
                .cordoned = decode_texts(entry["cordon"]),
                .uncordoned = decode_texts(entry["uncordon"])};
  if (const doc::Field taint = entry["taint"]) {
    step.edits.tainted = taint.type() == doc::Type::array ? doc::decode_each(taint, decode_taint_change)
                                                          : std::vector{decode_taint_change(taint)};
  }
  step.scenario.drained = decode_texts(entry["drain"]);
  entry["loss"].choice({"cordoned", "removed", "unreachable"}, 0);
  step.scenario.loss = loss_named(entry["loss"].string("cordoned"));
  return step;
}

}  // namespace

std::vector<Step> read_steps(const std::string& file) {
  const doc::Document document = doc::read_file(file);
  const doc::Field root = document.root();
  root.allow_only({"apiVersion", "kind", "steps"});
  root["apiVersion"].choice({doc::api_version}, 0);
  root["kind"].choice({"Steps"}, 0);
  if (root["steps"].items().empty()) root["steps"].fail("must list at least one step");
  // The cluster after each step is kept for the report.
  constexpr std::size_t most_steps = 1000;
  if (root["steps"].items().size() > most_steps)
    root["steps"].fail(fmt::format("has more than the limit of {} steps", most_steps));
  const std::filesystem::path directory = std::filesystem::path(file).parent_path();
  std::vector<Step> steps;
  for (const doc::Field entry : root["steps"].items()) steps.push_back(decode_step(entry, steps.size() + 1, directory));
  return steps;
}

}  // namespace koord::sim
