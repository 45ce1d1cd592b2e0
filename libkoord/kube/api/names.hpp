#pragma once

#include <string_view>

/// The API server's rules for names, from k8s.io/apimachinery/pkg/util/validation.
namespace koord::kube {

enum class NameRule {
  dns_subdomain,  // most objects
  dns_label,      // namespaces, containers, volumes
  service,        // a DNS label that starts with a letter
  cron_job,       // a DNS subdomain with room for the suffix of its Jobs
  csi_driver,     // a short DNS subdomain
  path_segment,   // all that a URL demands
  port,
  config_key,  // of a ConfigMap or a Secret
  label_key,
  label_value,
  annotation_key,
};

bool follows(NameRule rule, std::string_view text);
/// What the rule demands, as the end of "must be ...".
std::string_view demand_of(NameRule rule);

inline bool is_label_key(std::string_view text) { return follows(NameRule::label_key, text); }
inline bool is_label_value(std::string_view text) { return follows(NameRule::label_value, text); }

}  // namespace koord::kube
