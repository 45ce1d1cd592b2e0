#include "sim/koordinator/priority_band.hpp"

namespace koord::sim {
namespace {

struct BandRange {
  Band band;
  std::string_view name;
  std::int32_t lowest;  // of a thousand
};

constexpr BandRange band_ranges[] = {{Band::prod, "koord-prod", 9000},
                                     {Band::mid, "koord-mid", 7000},
                                     {Band::batch, "koord-batch", 5000},
                                     {Band::free, "koord-free", 3000}};

bool is_best_effort(const kube::PodSpec& spec) {
  bool asks = false;
  const auto look_at = [&](const auto& holder) {
    for (const std::string_view name : {"cpu", "memory"}) {
      asks = asks || !holder.requests[name].is_zero() || !holder.limits[name].is_zero();
    }
  };
  look_at(spec);
  kube::for_each_container(spec, look_at);
  return !asks;
}

}  // namespace

Band band_of(const PodClass& pod_class) {
  const std::string* named = pod_class.meta->labels.find("koordinator.sh/priority-class");
  for (const auto [band, name, lowest] : band_ranges) {
    if (named != nullptr ? *named == name : pod_class.priority >= lowest && pod_class.priority < lowest + 1000)
      return band;
  }
  const std::string_view qos = pod_class.meta->labels[qos_label];
  if (qos == "LSE" || qos == "LSR" || qos == "LS" || qos == "SYSTEM") return Band::prod;
  return qos == "BE" || is_best_effort(*pod_class.spec) ? Band::batch : Band::prod;
}

}  // namespace koord::sim
