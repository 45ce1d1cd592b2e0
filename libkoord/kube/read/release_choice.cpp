#include "kube/read/release_choice.hpp"

#include <fmt/core.h>

#include "kube/api/gated_fields.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

/// A version, and who says so.
struct VersionSource {
  enum class Kind { nobody, kubelets, fields, server, user };

  WrittenVersion version{default_minor};
  Kind kind = Kind::nobody;
  std::string reason = "the input names no release";
};

/// A kubelet may not be newer than its API server, so the newest one is the nearest to it.
VersionSource ask_kubelets(const Inventory& inventory, Notes* notes) {
  const Node *oldest = nullptr, *newest = nullptr;
  for (const Node& node : inventory.nodes) {
    if (!node.kubelet_version) continue;
    if (oldest == nullptr || *node.kubelet_version < *oldest->kubelet_version) oldest = &node;
    if (newest == nullptr || *node.kubelet_version > *newest->kubelet_version) newest = &node;
  }
  if (newest == nullptr) return {};
  const WrittenVersion version = *newest->kubelet_version;
  if (oldest->kubelet_version->minor == version.minor) {
    return {version, VersionSource::Kind::kubelets, "the nodes' kubelets run it"};
  }
  if (notes != nullptr) {
    notes->warn("kubelets-disagree", newest->meta.place("Node", "status.nodeInfo.kubeletVersion"),
                fmt::format("is 1.{}, but node {} runs 1.{}; the control plane is taken to run the newer one",
                            version.minor, oldest->meta.name, oldest->kubelet_version->minor));
  }
  return {version, VersionSource::Kind::kubelets, "the newest kubelet runs it"};
}

Version version_to_model(WrittenVersion written) {
  const Version known = nearest_known_release(written.minor).version;
  return known.minor == written.minor ? Version{known.minor, written.patch.value_or(known.patch)} : known;
}

/// The feature gate that a version needs to be turned on for the behaviour. It is empty if the version has the
/// behaviour anyway, and there is none if it cannot have it.
std::optional<std::string_view> gate_needed_for(Behaviour behaviour, Version version) {
  if (Release(version, FeatureGates(version.minor)).has(behaviour)) return "";
  for (const BehaviourRow& row : behaviour_table()) {
    FeatureGates gates(version.minor);
    if (row.behaviour != behaviour || !gates.find(row.feature_gate)) continue;
    gates.set(fmt::format("{}=true", row.feature_gate));
    if (Release(version, gates).has(behaviour)) return row.feature_gate;
  }
  return std::nullopt;
}

/// The first release that has the behaviour by default, or else the first that can have it.
int first_minor_with(Behaviour behaviour) {
  std::optional<int> behind_gate;
  for (const KnownRelease& known : known_releases()) {
    const std::optional<std::string_view> gate = gate_needed_for(behaviour, known.version);
    if (gate && gate->empty()) return known.version.minor;
    if (gate && !behind_gate) behind_gate = known.version.minor;
  }
  return behind_gate.value();
}

/// A control plane is upgraded before its nodes, so it may have stored a field that their release lacks.
void raise_to_stored_fields(VersionSource& source, const std::vector<GatedField>& fields) {
  for (const GatedField& field : fields) {
    if (!field.is_stored || gate_needed_for(field.behaviour, version_to_model(source.version))) continue;
    source = {{first_minor_with(field.behaviour)},
              VersionSource::Kind::fields,
              fmt::format("the input has fields of its feature {}", row_of(field.behaviour).feature_gate)};
  }
}

VersionSource ask_input(const ReleaseOptions& options, const Inventory& inventory,
                        const std::vector<GatedField>& fields, Notes& notes) {
  if (inventory.coverage.server_version()) {
    return {*inventory.coverage.server_version(), VersionSource::Kind::server, "the input was taken from it"};
  }
  VersionSource source = ask_kubelets(inventory, options.version ? nullptr : &notes);
  if (!options.version) raise_to_stored_fields(source, fields);
  return source;
}

/// One without a patch number gets the input's, if that is of the same minor release.
VersionSource as_user_says(WrittenVersion version, const VersionSource& input, std::string_view option) {
  if (!version.patch && version.minor == input.version.minor) version.patch = input.version.patch;
  return {version, VersionSource::Kind::user, fmt::format("{} names it", option)};
}

/// Whether the field shows that the cluster has its feature on.
bool is_evidence(const GatedField& field, const VersionSource& cluster) {
  // With no release to go by, devices that are written by hand are taken to be as the cluster has them.
  if (cluster.kind == VersionSource::Kind::nobody)
    return field.is_stored || row_of(field.behaviour).plugin == "DynamicResources";
  // The dump may be of a later release than the user asks about. But devices are never ignored in silence.
  if (cluster.kind == VersionSource::Kind::user) return field.is_stored && field.behaviour == Behaviour::device_claims;
  return field.is_stored;
}

FeatureGates choose_feature_gates(const ReleaseOptions& options, const std::vector<GatedField>& fields,
                                  const VersionSource& cluster, Version version, Notes& notes) {
  FeatureGates gates(version.minor);
  for (const std::string& assignments : options.feature_gates) gates.set(assignments);
  for (const GatedField& field : fields) {
    if (!is_evidence(field, cluster)) continue;
    const bool was_turned_on =
        !gate_needed_for(field.behaviour, version_to_model(cluster.version)).value_or("").empty();
    const std::string_view gate = gate_needed_for(field.behaviour, version).value_or("");
    if (!was_turned_on || gate.empty() || gates.is_assigned(gate) || gates.is_enabled(gate)) continue;
    gates.set(fmt::format("{}=true", gate));
    notes.assume("feature-gate-inferred",
                 fmt::format("the feature gate {} is taken to be on, as the input uses it at {}:{}", gate,
                             field.place.file, field.place.line));
  }
  return gates;
}

}  // namespace

WrittenVersion parse_version_option(std::string_view option, std::string_view text) {
  const std::optional<WrittenVersion> version = WrittenVersion::parse(text);
  if (!version) {
    throw Error::bad_input("must be a release of Kubernetes, such as 1.33 or 1.33.4", {.field = std::string(option)});
  }
  return *version;
}

ChosenRelease choose_release(const ReleaseOptions& options, const Inventory& inventory, Notes& notes) {
  const std::vector<GatedField> fields = gated_fields_of(inventory);
  const VersionSource input = ask_input(options, inventory, fields, notes);
  const VersionSource now = options.version ? as_user_says(*options.version, input, "--kube-version") : input;
  VersionSource chosen = options.upgraded_to ? as_user_says(*options.upgraded_to, now, "--against-version") : now;

  const Version version = version_to_model(chosen.version);
  if (version.minor != chosen.version.minor) {
    const std::span<const KnownRelease> known = known_releases();
    notes.warn(
        "release-unknown",
        fmt::format("Kubernetes 1.{} is outside the releases that are modelled, {} to {}, so {} stands in for it",
                    chosen.version.minor, known.front().version.minor_text(), known.back().version.minor_text(),
                    version.minor_text()));
    chosen.reason = fmt::format("it is the nearest to 1.{}, and {}", chosen.version.minor, chosen.reason);
  }
  if (const std::string_view doubt = nearest_known_release(version.minor).unconfirmed; !doubt.empty()) {
    notes.assume("release-unconfirmed", fmt::format("the model of Kubernetes {} {}", version.minor_text(), doubt));
  }
  const VersionSource& cluster = input.kind != VersionSource::Kind::nobody ? input : now;
  return {Release(version, choose_feature_gates(options, fields, cluster, version, notes)), std::move(chosen.reason),
          chosen.kind != VersionSource::Kind::nobody};
}

}  // namespace koord::kube
