#pragma once

#include "host/root.hpp"
#include "net/url.hpp"

/// What the check `kubelet` reads.
namespace koord::health {

/// As the kubelet's configuration has it, if that is where kubeadm puts it. Nothing if it turns the endpoint off.
std::optional<net::Url> find_healthz_url(const host::Root& root);

/// The body of /healthz has a line for each of the kubelet's own checks, and marks those that failed.
std::string name_failed_kubelet_checks(std::string_view body);

}  // namespace koord::health
