#include "kube/admission/pod_webhook.hpp"

namespace koord::kube {

void pass_through(const PodWebhook& webhook, Pod& pod, Admission& admission, SpecPool& specs) {
  PodSpec spec = *pod.spec;
  std::optional<std::string> refusal = webhook.mutate(pod.meta, spec);
  if (!refusal && spec != *pod.spec) {
    // The API server runs its own plugins again on what a webhook has changed. It does not check the manifest again.
    Pod changed = pod;
    changed.spec = specs.intern(std::move(spec));
    changed.has_stored_template = true;
    const tl::expected<SharedSpec, std::string> admitted = admission.try_admit(changed);
    pod.spec = admitted.value_or(changed.spec);
    if (!admitted) refusal = admitted.error();
  }
  if (!refusal) refusal = webhook.validate(pod.meta, *pod.spec);
  if (refusal) pod.change_extras().refusal = std::move(*refusal);
}

}  // namespace koord::kube
