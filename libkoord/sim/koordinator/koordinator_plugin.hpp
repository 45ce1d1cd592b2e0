#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {

/// Reports a gap if the pod has the annotation. `what` is a singular noun: "a device allocation hint".
void annotation_gap(std::string_view code, const kube::Meta& pod, std::string_view key, std::string_view what,
                    kube::Notes& notes);

/// The base of Koordinator's plugins. A scheduler that has any of them is koord-scheduler, which rewrites some
/// objects before its plugins see them (pkg/util/transformer). That is not modelled, so such objects are gaps.
class KoordinatorPlugin : public Plugin {
 public:
  void before_first_pod() override;

 protected:
  explicit KoordinatorPlugin(Handle& handle);

  /// For a PostFilter whose preemption is not modelled: reports a gap if evicting pods of lower priority could make
  /// room for the pod. `what` names the preemption.
  void report_if_preemption_helps(Attempt& attempt, const Diagnosis& diagnosis, std::string_view what,
                                  std::string_view hint);

  Handle& handle_;
  World& world_;
  const Catalog& catalog_;
};

}  // namespace koord::sim
