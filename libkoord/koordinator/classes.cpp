#include "koordinator/classes.hpp"

#include <algorithm>

#include "koordinator/keys.hpp"
#include "koordinator/words.hpp"

namespace koord::koordinator {
namespace {

constexpr Word<QosClass> qos_classes[] = {{QosClass::none, "None"}, {QosClass::lse, "LSE"},
                                          {QosClass::lsr, "LSR"},   {QosClass::ls, "LS"},
                                          {QosClass::be, "BE"},     {QosClass::system, "SYSTEM"}};

struct PriorityRange {
  PriorityClass priority_class;
  std::string_view name;
  std::int32_t lowest, highest;
};

constexpr PriorityRange priority_ranges[] = {{PriorityClass::prod, "koord-prod", 9000, 9999},
                                             {PriorityClass::mid, "koord-mid", 7000, 7999},
                                             {PriorityClass::batch, "koord-batch", 5000, 5999},
                                             {PriorityClass::free, "koord-free", 3000, 3999}};

std::optional<PriorityClass> class_of_priority(std::int32_t priority) {
  for (const PriorityRange& range : priority_ranges) {
    if (priority >= range.lowest && priority <= range.highest) return range.priority_class;
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(QosClass qos) { return word_for(qos, qos_classes); }

QosClass parse_qos_class(std::string_view word) { return parse_word(word, qos_classes).value_or(QosClass::none); }

QosClass qos_class_of(const kube::Labels& labels) { return parse_qos_class(labels[label::qos_class]); }

std::optional<PriorityClass> parse_priority_class(std::string_view word) {
  const auto* found = std::ranges::find(priority_ranges, word, &PriorityRange::name);
  if (found == std::end(priority_ranges)) return std::nullopt;
  return found->priority_class;
}

std::string_view name_of(PriorityClass priority_class) {
  return std::ranges::find(priority_ranges, priority_class, &PriorityRange::priority_class)->name;
}

std::optional<PriorityClass> stated_priority_class(const kube::Labels& labels, const kube::PodSpec& spec) {
  const std::string* named = labels.find(label::priority_class);
  return named != nullptr ? parse_priority_class(*named) : class_of_priority(spec.priority.value_or(0));
}

PriorityClass priority_class_of(const kube::Labels& labels, const kube::PodSpec& spec) {
  if (const std::optional<PriorityClass> stated = stated_priority_class(labels, spec)) return *stated;
  const QosClass qos = qos_class_of(labels);
  const bool is_best_effort =
      qos == QosClass::be || (qos == QosClass::none && kube::qos_class_of(spec) == KubeQos::best_effort);
  return is_best_effort ? PriorityClass::batch : PriorityClass::prod;
}

}  // namespace koord::koordinator
