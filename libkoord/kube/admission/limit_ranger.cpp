#include "kube/admission/limit_ranger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/requests.hpp"

namespace koord::kube {
namespace {

/// The faults against one LimitRange, each once.
class Faults {
 public:
  void check(const LimitRange::Item& item, const ResourceList& requests, const ResourceList& limits,
             const std::string& field) {
    const std::string_view subject = item.is_for_pod ? "Pod" : "Container";
    const std::size_t before = messages_.size();
    for (const auto& [name, least] : item.least) {
      const std::string rule = fmt::format("minimum {} usage per {} is {}", name, subject, least.text());
      if (requests.find(name) == nullptr) {
        add(rule + ".  No request is specified");
      } else if (requests[name] < least) {
        add(fmt::format("{}, but request is {}", rule, requests[name].text()));
      } else if (limits.find(name) != nullptr && limits[name] < least) {
        add(fmt::format("{}, but limit is {}", rule, limits[name].text()));
      }
    }
    for (const auto& [name, most] : item.most) {
      const std::string rule = fmt::format("maximum {} usage per {} is {}", name, subject, most.text());
      if (limits.find(name) == nullptr) {
        add(rule + ".  No limit is specified");
      } else if (limits[name] > most) {
        add(fmt::format("{}, but limit is {}", rule, limits[name].text()));
      } else if (requests[name] > most) {
        add(fmt::format("{}, but request is {}", rule, requests[name].text()));
      }
    }
    for (const auto& [name, largest] : item.largest_ratio) {
      const std::string rule = fmt::format("{} max limit to request ratio per {} is {}", name, subject, largest.text());
      if (requests[name].is_zero()) {
        add(rule + ", but no request is specified or request is 0");
      } else if (limits[name].is_zero()) {
        add(rule + ", but no limit is specified or limit is 0");
      } else if (const double ratio = limits[name].real() / requests[name].real();
                 ratio > largest.real() * (1 + 1e-12)) {
        add(fmt::format("{}, but provided ratio is {:f}", rule, ratio));
      }
    }
    if (before == 0 && !messages_.empty()) field_ = field;
  }

  void add(std::string message) {
    if (std::ranges::count(messages_, message) == 0) messages_.push_back(std::move(message));
  }

  std::optional<LimitViolation> violation() const {
    if (messages_.empty()) return std::nullopt;
    return LimitViolation{field_, messages_.size() == 1 ? messages_[0] : fmt::format("[{}]", join(messages_, ", "))};
  }

 private:
  std::vector<std::string> messages_;
  std::string field_;
};

}  // namespace

void apply_limit_defaults(const LimitRange& range, PodSpec& spec) {
  for (const LimitRange::Item& item : range.items) {
    if (item.is_for_pod) continue;
    for_each_container(spec, [&](Container& container) {
      container.limits.fill_from(item.default_limits);
      container.requests.fill_from(item.default_requests);
    });
  }
}

std::optional<LimitViolation> limit_violation(const LimitRange& range, const PodSpec& spec) {
  Faults faults;
  const auto check_each = [&](const LimitRange::Item& item, const std::vector<Container>& list, std::string_view key) {
    for (std::size_t at = 0; at < list.size(); ++at) {
      faults.check(item, list[at].requests, list[at].limits, fmt::format("spec.{}[{}].resources", key, at));
    }
  };
  for (const LimitRange::Item& item : range.items) {
    if (item.is_for_pod) {
      PodSpec without_overhead = spec;
      without_overhead.overhead = {};
      faults.check(item, pod_requests(without_overhead), pod_limits(without_overhead), "spec.resources");
    } else {
      check_each(item, spec.containers, "containers");
      check_each(item, spec.init_containers, "initContainers");
    }
  }
  return faults.violation();
}

std::optional<std::string> claim_limit_refusal(const VolumeClaim& claim, const Inventory& inventory) {
  const Quantity size = claim.spec.size;
  for (const LimitRange* own : inventory.limit_ranges.in_namespace(claim.meta.ns)) {
    const LimitRange& range = *own;
    Faults faults;
    const auto add = [&](std::string_view bound, Quantity amount) {
      faults.add(fmt::format("{} storage usage per PersistentVolumeClaim is {}, but request is {}", bound,
                             amount.text(), size.text()));
    };
    if (range.smallest_claim && size < *range.smallest_claim) add("minimum", *range.smallest_claim);
    if (range.largest_claim && size > *range.largest_claim) add("maximum", *range.largest_claim);
    if (const auto violation = faults.violation()) return violation->message;
  }
  return std::nullopt;
}

}  // namespace koord::kube
