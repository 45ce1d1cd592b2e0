#pragma once

#include "health/monitor/taint_budget.hpp"
#include "health/sources/back_off.hpp"
#include "net/kube_access.hpp"

namespace koord::health {

/// Sets and lifts the taint of this node's Node. One thread at a time.
class TaintKeeper {
 public:
  enum class Outcome { unchanged, added, removed, withheld };

  /// `api` must outlive it.
  TaintKeeper(net::ApiClient& api, const net::KubeAccess& kube, TaintLimit limit, Duration longest_pause);

  /// Whether to call keep() although nothing else needs the Node: the last call wanted otherwise, or it did not get
  /// its way and has waited long enough.
  bool is_due(bool wanted) const { return wanted_ != wanted || (!has_succeeded_ && !back_off_.is_waiting()); }
  /// `node` may be stale. Throws an Error if the API server fails it.
  Outcome keep(doc::Document node, bool wanted);
  /// Nothing before the first call.
  std::optional<bool> last_wanted() const { return wanted_; }
  /// Why the last call gave `withheld`.
  std::string reason_to_withhold() const;

 private:
  Outcome change_taint(doc::Document node, bool wanted);
  /// False if the Node has changed since it was read.
  bool patch_taints(const doc::Field& node, bool wanted);

  net::ApiClient& api_;
  const std::string node_name_;
  const std::string node_path_;
  const TaintLimit limit_;
  TaintRoom room_;
  std::optional<bool> wanted_;
  bool has_succeeded_ = false;
  BackOff back_off_;
};

}  // namespace koord::health
