#pragma once

#include "sim/script/runtime.hpp"

namespace koord::sim::lua {

/// Calls a script's functions for one plugin. A plugin's own function and a Before get the same arguments. An After
/// also gets `own`, the plugin's result, and whatever it does not return is taken from that.
class Caller {
 public:
  Caller(Handle& handle, std::string_view plugin)
      : handle(handle), plugin(plugin), runtime(handle.world().shared<Runtime>()) {}

  /// For the points at which a function gets a node and returns a status.
  Status on_node(const Function& function, Callback callback, Attempt& attempt, NodeId node,
                 const Status* own = nullptr);
  /// Sets the attempt's limit, if the function returns nodes.
  Status pre_filter(const Function& function, Attempt& attempt, const Status* own = nullptr);
  /// A plugin's own Filter, for all the nodes of the batch.
  void filter_each(const Function& function, Attempt& attempt, NodeBatch& batch);
  /// Without `own`, a function that returns nothing gives the code `if_nil`.
  PostFilterResult post_filter(const Function& function, Attempt& attempt, const Diagnosis& diagnosis,
                               const PostFilterResult* own = nullptr, Code if_nil = Code::success);
  Status pre_score(const Function& function, Attempt& attempt, const NodeSample& sample, const Status* own = nullptr);
  /// The function returns a score or a status, or both in either order.
  Status score(const Function& function, Attempt& attempt, NodeId node, std::optional<double>& score);
  /// A plugin's own Score, for the nodes of the sample up to the first that gets a status other than success.
  Status score_each(const Function& function, Attempt& attempt, const NodeSample& sample, Scores& scores);
  /// The function changes the table of scores that it gets.
  Status normalize_score(const Function& function, Attempt& attempt, const NodeSample& sample, Scores& scores,
                         const Status* own = nullptr);
  /// The function returns a status, and after Wait the seconds to wait.
  PermitResult permit(const Function& function, Attempt& attempt, NodeId node, const PermitResult* own = nullptr);
  /// The reason of a Rejection, for a filter's status that is no success.
  std::string_view keep_reason(const Status& status) const;

  Handle& handle;
  const std::string_view plugin;
  Runtime& runtime;
};

/// A plugin that is all a script's. `args` may be empty.
std::unique_ptr<Plugin> make_script_plugin(Handle& handle, const Declaration& declaration, const doc::Document& args);
/// `inner`, which is of this kind, with a script's Before and After functions around it.
std::unique_ptr<Plugin> make_wrapper(Handle& handle, const Declaration& declaration, const PluginKind& kind,
                                     std::unique_ptr<Plugin> inner);

}  // namespace koord::sim::lua
