#pragma once

#include <optional>

#include "kube/api/qos.hpp"

/// Koordinator's QoS classes and priority classes. They follow qos.go, priority.go and their _utils.go files in its
/// apis/extension.
namespace koord::koordinator {

/// What the label koordinator.sh/qosClass names.
enum class QosClass { none, lse, lsr, ls, be, system };

/// "LSR"; "None" for `none`.
std::string_view name_of(QosClass qos);
/// `none` for any other word.
QosClass parse_qos_class(std::string_view word);
/// By the label alone.
QosClass qos_class_of(const kube::Labels& labels);

enum class PriorityClass { prod, mid, batch, free };

/// "koord-prod"
std::string_view name_of(PriorityClass priority_class);
/// Takes a name such as "koord-prod".
std::optional<PriorityClass> parse_priority_class(std::string_view word);
/// From the pod's label, or without that label from its priority.
std::optional<PriorityClass> stated_priority_class(const kube::Labels& labels, const kube::PodSpec& spec);
/// The same. Where that names no class, its QoS decides.
PriorityClass priority_class_of(const kube::Labels& labels, const kube::PodSpec& spec);

}  // namespace koord::koordinator
