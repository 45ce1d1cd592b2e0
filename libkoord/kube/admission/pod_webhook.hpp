#pragma once

#include "kube/admission/admission.hpp"

namespace koord::kube {

/// The mutating and validating webhooks of an add-on whose rules are known, so that they can be run.
class PodWebhook {
 public:
  virtual ~PodWebhook() = default;

  /// Why not all that it does to a pod with this namespace and these labels is known, or empty. mutate() leaves that
  /// part out.
  virtual std::string doubt_about(const Meta& pod) const = 0;
  /// Changes a new pod. A result is the API server's message for refusing it.
  virtual std::optional<std::string> mutate(Meta& pod, PodSpec& spec) const = 0;
  /// The API server's message if it refuses the pod, which is as it would be stored.
  virtual std::optional<std::string> validate(const Meta& pod, const PodSpec& spec) const = 0;
};

/// Takes a pod that Admission has admitted through the webhook, and sets its refusal if there is one.
void pass_through(const PodWebhook& webhook, Pod& pod, Admission& admission, SpecPool& specs);

}  // namespace koord::kube
