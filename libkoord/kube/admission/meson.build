libkoord_sources += files(
  'admission.cpp',
  'limit_ranger.cpp',
  'namespaces.cpp',
  'pod_changes.cpp',
  'pod_security.cpp',
  'pod_webhook.cpp',
  'policy_checks.cpp',
  'policy_variables.cpp',
  'quota.cpp',
  'request_filter.cpp',
  'spec_rules.cpp',
  'update.cpp',
  'validating_policies.cpp',
  'validation.cpp',
  'vertical_autoscaler.cpp',
  'webhooks.cpp',
)
libkoord_sources += loader_source
