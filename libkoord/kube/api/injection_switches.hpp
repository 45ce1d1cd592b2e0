#pragma once

#include "base/text.hpp"

namespace koord::kube {

/// Whether a label or an annotation with this key turns a well-known webhook's sidecar on or off.
inline bool is_injection_switch(std::string_view key) {
  return is_one_of(key, {"consul.hashicorp.com/connect-inject", "dapr.io/enabled", "gke-gcsfuse/volumes",
                         "kuma.io/sidecar-injection", "linkerd.io/inject", "sidecar.istio.io/inject",
                         "sidecar.opentelemetry.io/inject", "vault.hashicorp.com/agent-inject"});
}

}  // namespace koord::kube
