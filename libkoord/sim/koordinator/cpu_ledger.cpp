#include "sim/koordinator/cpu_ledger.hpp"

#include "doc/writer.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

const std::initializer_list<std::string_view> bind_policy_words = {"", "Default", "FullPCPUs", "SpreadByPCPUs",
                                                                   "ConstrainedBurst"};
const std::initializer_list<std::string_view> exclusivity_words = {"None", "PCPULevel", "NUMANodeLevel"};

struct RecordedCpus {
  explicit RecordedCpus(const Catalog& catalog) {
    for (PodId id = 0; id < catalog.pod_count(); ++id) {
      const kube::Pod& pod = catalog.pod(id);
      if (pod.node_name.empty() || pod.finished) continue;
      CpuSet cpus;
      read_annotation(pod.meta, "Pod", resource_status_key,
                      [&](const doc::Field& status) { cpus = decode_cpu_list(status["cpuset"]); });
      if (!cpus.empty()) holdings.push_back({id, {std::move(cpus), ResourceSpec::of(pod.meta).exclusivity}});
    }
  }

  std::vector<std::pair<PodId, CpuLedger::Holding>> holdings;
};

}  // namespace

BindPolicy decode_bind_policy(const doc::Field& word) { return BindPolicy{word.choice(bind_policy_words, 0)}; }

ResourceSpec ResourceSpec::of(const kube::Meta& pod) {
  ResourceSpec spec;
  read_annotation(pod, "Pod", resource_spec_key, [&](const doc::Field& root) {
    spec = {decode_bind_policy(root["requiredCPUBindPolicy"]), decode_bind_policy(root["preferredCPUBindPolicy"]),
            Exclusivity{root["preferredCPUExclusivePolicy"].choice(exclusivity_words, 0)}};
  });
  return spec;
}

std::string ResourceSpec::json() const {
  return doc::json_text([&](doc::Writer& out) {
    const auto put = [&](std::string_view key, std::initializer_list<std::string_view> words, auto value) {
      if (const int index = static_cast<int>(value); index > 0) out.member(key, words.begin()[index]);
    };
    out.begin_object();
    put("requiredCPUBindPolicy", bind_policy_words, required);
    put("preferredCPUBindPolicy", bind_policy_words, preferred);
    put("preferredCPUExclusivePolicy", exclusivity_words, exclusivity);
    out.end();
  });
}

CpuLedger::CpuLedger(World& world) : cluster_(world.cluster()) {
  for (const auto& [pod, holding] : world.catalog().derived<RecordedCpus>().holdings) {
    if (cluster_.node_of(pod) != no_node) give(pod, holding);
  }
}

std::unique_ptr<SharedState> CpuLedger::carry_to(World& world) const {
  auto carried = std::make_unique<CpuLedger>(world);
  carried->holdings_ = holdings_;
  return carried;
}

const CpuLedger::Holding* CpuLedger::holding_of(PodId pod) const {
  const auto found = holdings_.find(pod);
  return found != holdings_.end() ? &found->second : nullptr;
}

TakenCpus CpuLedger::taken_on(NodeId node, Exclusivity exclusivity) const {
  TakenCpus taken;
  for (const PodId pod : cluster_.pods_on(node)) {
    const Holding* holding = holding_of(pod);
    if (holding == nullptr) continue;
    taken.all |= holding->cpus;
    if (holding->exclusivity == exclusivity) taken.by_rivals |= holding->cpus;
  }
  return taken;
}

}  // namespace koord::sim
