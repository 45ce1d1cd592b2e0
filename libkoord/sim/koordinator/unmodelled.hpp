#pragma once

#include "sim/framework/handle.hpp"

/// Ending a run with exit code 3 where the answer would depend on a part of koord-scheduler that is not modelled.
namespace koord::sim {

/// `what` is a singular noun: "a NUMA topology policy".
[[noreturn]] void refuse(std::string_view what, Place place, std::string hint = {});

void refuse_annotation(const kube::Meta& pod, std::string_view key, std::string_view what);

/// Refuses if evicting pods of lower priority could make room for the pod. `what` names the preemption.
void refuse_if_preemption_helps(Handle& handle, Attempt& attempt, const Diagnosis& diagnosis, std::string_view what,
                                std::string hint);

/// The base of Koordinator's plugins. Making one refuses objects that koord-scheduler rewrites before any plugin sees
/// them.
class KoordinatorPlugin : public Plugin {
 protected:
  explicit KoordinatorPlugin(Handle& handle);

  Handle& handle_;
  World& world_;
  const Catalog& catalog_;
};

}  // namespace koord::sim
