#include "hook/apply/last_inputs.hpp"

#include "base/log.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

constexpr std::string_view last_inputs_name = "hook-inputs.json";
constexpr std::string_view last_inputs_kind = "HookInputs";

std::string outline_in(const doc::Field& object) {
  return doc::json_text([&](doc::Writer& out) { out.value(object.value()); });
}

LastInputs decode_last_inputs(const doc::Field& root) {
  if (root["apiVersion"].string() != doc::api_version) root["apiVersion"].fail("is not known to this release");
  root["kind"].choice({last_inputs_kind});
  LastInputs inputs{.node_name = root["nodeName"].text(),
                    .files = root["files"].strings(),
                    .feature_gates = root["featureGates"].strings(),
                    .keeps_quota_with_cpuset = root["disableUnsetCPUQuota"].boolean(false),
                    .outlines = {.api_server_has_no_slo = root["hasNoNodeSLO"].boolean(false)}};
  // Decoding them here finds damage while it can still be passed over.
  if (const doc::Field node = root["node"]) {
    read_node(node);
    inputs.outlines.node = outline_in(node);
  }
  if (const doc::Field slo = root["nodeSLO"]) {
    decode_node_slo(slo);
    inputs.outlines.slo = outline_in(slo);
  }
  if (root["pods"]) inputs.outlines.pods = doc::decode_each(root["pods"], outline_in);
  inputs.settings();
  return inputs;
}

}  // namespace

Settings LastInputs::settings() const {
  std::vector<std::string> words = {"AllBeta=false"};
  for (const std::string& name : feature_gates) words.push_back(name + "=true");
  return {.feature_gates = parse_feature_gates(words), .keeps_quota_with_cpuset = keeps_quota_with_cpuset};
}

StateFile last_inputs_file(const HostPaths& paths) { return {paths, last_inputs_name, 0600}; }

std::string last_inputs_text(const LastInputs& inputs) {
  const Outlines& outlines = inputs.outlines;
  return doc::json_text([&](doc::Writer& json) {
    const auto write_outline = [&](const std::string& outline) { json.value(parse_outline(outline).root().value()); };
    json.begin_object().member("apiVersion", doc::api_version).member("kind", last_inputs_kind);
    json.member("nodeName", inputs.node_name).array_member("files", inputs.files);
    json.array_member("featureGates", inputs.feature_gates);
    json.member("disableUnsetCPUQuota", inputs.keeps_quota_with_cpuset);
    json.member("hasNoNodeSLO", outlines.api_server_has_no_slo);
    if (outlines.node) {
      json.key("node");
      write_outline(*outlines.node);
    }
    if (outlines.slo) {
      json.key("nodeSLO");
      write_outline(*outlines.slo);
    }
    if (outlines.pods) {
      json.key("pods").begin_array();
      for (const std::string& pod : *outlines.pods) write_outline(pod);
      json.end();
    }
    json.end();
  });
}

std::optional<LastInputs> read_last_inputs(const HostPaths& paths) {
  try {
    const std::optional<StateFile::Text> text = last_inputs_file(paths).read();
    if (!text) return std::nullopt;
    return decode_last_inputs(doc::parse_json(text->bytes, text->path).root());
  } catch (const Error& error) {
    log::warning("going without the inputs that hook serve last read: {}", error.what());
    return std::nullopt;
  }
}

}  // namespace koord::hook
