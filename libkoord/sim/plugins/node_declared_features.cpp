// Follows pkg/scheduler/framework/plugins/nodedeclaredfeatures/nodedeclaredfeatures.go, and the features in
// k8s.io/component-helpers/nodedeclaredfeatures.
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class NodeDeclaredFeatures : public Plugin {
 public:
  explicit NodeDeclaredFeatures(Handle& handle) : catalog_(handle.catalog()) {}

  Status pre_filter(Attempt& attempt) override {
    needed_.clear();
    if (attempt.spec().restarts_all_containers) needed_.emplace_back("RestartAllContainersOnContainerExits");
    if (attempt.spec().host_network && attempt.spec().has_user_namespace) {
      needed_.emplace_back("UserNamespacesHostNetworkSupport");
    }
    return needed_.empty() ? Status::skip() : Status();
  }

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt&, NodeBatch& batch) override {
    batch.reject_if(Code::unresolvable, "node(s) didn't match Pod's required features", [&](NodeId node) {
      const std::vector<std::string>& declared = catalog_.node(node).declared_features;
      return std::ranges::any_of(needed_,
                                 [&](std::string_view name) { return std::ranges::count(declared, name) == 0; });
    });
  }

 private:
  const Catalog& catalog_;
  std::vector<std::string_view> needed_;
};

}  // namespace

PluginKind node_declared_features_plugin() {
  return {.name = "NodeDeclaredFeatures",
          .points = {Point::pre_filter, Point::filter},
          .configure = without_args<NodeDeclaredFeatures>,
          .without_pre_filter = "error reading \"PreFilterNodeDeclaredFeatures\" from cycle-state: not found"};
}

}  // namespace koord::sim
