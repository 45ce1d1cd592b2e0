#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "kube/release/release.hpp"

namespace koord::kube {

/// Which of a cluster's kinds the input is known to lack.
class Coverage {
 public:
  struct Skipped {
    std::string resource;  // as in the API's paths: "resourcequotas"
    Place place;           // where a snapshot says so
  };

  void add_skipped(std::string_view resource, Place place);
  /// The input has the cluster's objects of this kind, or a list that says that there is none.
  void add_supplied(std::string_view kind);
  /// An object of resource.k8s.io was left out, as its version is not modelled.
  void add_old_device_api(Place place);
  /// A snapshot was taken at this time, in seconds since 1970.
  void add_snapshot(std::int64_t taken_at);
  /// That snapshot is a recording over some time.
  void add_recording(Place place) { recording_ = std::move(place); }
  /// A file in a directory holds something other than Kubernetes objects.
  void add_passed_over(std::string_view file);
  /// A snapshot or a state says which Kubernetes it is of. Of several, the newest counts.
  void add_server_version(WrittenVersion version);
  void add_all(const Coverage& other);

  bool has(std::string_view kind) const { return supplied_kinds_.contains(kind); }
  /// Of the oldest snapshot.
  std::optional<std::int64_t> taken_at() const { return taken_at_; }
  const std::optional<Place>& recording() const { return recording_; }
  const std::vector<std::string>& passed_over() const { return passed_over_; }
  /// What a snapshot skipped, and no input supplies.
  std::vector<Skipped> missing() const;
  const std::optional<WrittenVersion>& server_version() const { return server_version_; }
  /// The first such object.
  const std::optional<Place>& old_device_api() const { return old_device_api_; }

 private:
  std::vector<Skipped> skipped_;
  std::optional<Place> old_device_api_, recording_;
  std::optional<WrittenVersion> server_version_;
  std::optional<std::int64_t> taken_at_;
  std::vector<std::string> passed_over_;
  std::set<std::string, std::less<>> supplied_kinds_;
};

}  // namespace koord::kube
