#include "kube/api/coverage.hpp"

#include <algorithm>

#include "kube/api/resource_names.hpp"

namespace koord::kube {

void Coverage::add_skipped(std::string_view resource, Place place) {
  if (std::ranges::count(skipped_, resource, &Skipped::resource) > 0) return;
  skipped_.push_back({std::string(resource), std::move(place)});
}

void Coverage::add_supplied(std::string_view kind) {
  if (!supplied_kinds_.contains(kind)) supplied_kinds_.emplace(kind);
}

void Coverage::add_old_device_api(Place place) {
  if (!old_device_api_) old_device_api_ = std::move(place);
}

void Coverage::add_snapshot(std::int64_t taken_at) { taken_at_ = std::min(taken_at, taken_at_.value_or(taken_at)); }

void Coverage::add_passed_over(std::string_view file) {
  if (passed_over_.empty() || passed_over_.back() != file) passed_over_.emplace_back(file);
}

void Coverage::add_server_version(WrittenVersion version) {
  server_version_ = std::max(version, server_version_.value_or(version));
}

void Coverage::add_all(const Coverage& other) {
  if (other.server_version_) add_server_version(*other.server_version_);
  if (other.taken_at_) add_snapshot(*other.taken_at_);
  if (other.recording_) add_recording(*other.recording_);
  for (const std::string& file : other.passed_over_) add_passed_over(file);
  if (other.old_device_api_) add_old_device_api(*other.old_device_api_);
  for (const Skipped& skipped : other.skipped_) add_skipped(skipped.resource, skipped.place);
  supplied_kinds_.insert(other.supplied_kinds_.begin(), other.supplied_kinds_.end());
}

std::vector<Coverage::Skipped> Coverage::missing() const {
  std::vector<Skipped> missing = skipped_;
  for (const std::string& kind : supplied_kinds_) {
    std::erase_if(missing, [&](const Skipped& skipped) { return skipped.resource == resource_of_kind(kind); });
  }
  return missing;
}

}  // namespace koord::kube
