#include "sim/script/caller.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

class ScriptPlugin : public Plugin {
 public:
  ScriptPlugin(Handle& handle, const Declaration& declaration, const doc::Document& args)
      : caller_(handle, declaration.name), own_(declaration.own) {
    if (!own_[Callback::configure]) return;
    const auto push_args = [&](lua_State* state) {
      if (args.root()) {
        push(state, args.root().value());
      } else {
        lua_newtable(state);
      }
    };
    outside_attempts(Callback::configure, push_args, nullptr);
  }

  bool runs_user_code() const override { return true; }

  Status pre_enqueue(PodId pod) override {
    Status status;
    outside_attempts(
        Callback::pre_enqueue, [&](lua_State* state) { caller_.runtime.push_pod(state, pod); },
        [&](lua_State* state) { status = status_at(state, 1); });
    return status;
  }

  bool less(PodId left, PodId right) override {
    bool is_less = false;
    outside_attempts(
        Callback::less,
        [&](lua_State* state) {
          caller_.runtime.push_pod(state, left);
          caller_.runtime.push_pod(state, right);
        },
        [&](lua_State* state) { is_less = lua_toboolean(state, 1) != 0; });
    return is_less;
  }

  Status pre_filter(Attempt& attempt) override { return caller_.pre_filter(own_[Callback::pre_filter], attempt); }

  void add_pod(Attempt& attempt, PodId other, NodeId node) override {
    on_trial(Callback::add_pod, attempt, other, node);
  }
  void remove_pod(Attempt& attempt, PodId other, NodeId node) override {
    on_trial(Callback::remove_pod, attempt, other, node);
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (own_[Callback::filter]) caller_.filter_each(own_[Callback::filter], attempt, batch);
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    return caller_.post_filter(own_[Callback::post_filter], attempt, diagnosis, nullptr, Code::unschedulable);
  }

  Status pre_score(Attempt& attempt, const NodeSample& sample) override {
    return caller_.pre_score(own_[Callback::pre_score], attempt, sample);
  }

  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    return own_[Callback::score] ? caller_.score_each(own_[Callback::score], attempt, sample, scores) : Status();
  }

  Status normalize_score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    return own_[Callback::normalize_score]
               ? caller_.normalize_score(own_[Callback::normalize_score], attempt, sample, scores)
               : Status();
  }

  Status reserve(Attempt& attempt, NodeId node) override { return on_node(Callback::reserve, attempt, node); }
  void unreserve(Attempt& attempt, NodeId node) override { on_node(Callback::unreserve, attempt, node); }
  PermitResult permit(Attempt& attempt, NodeId node) override {
    return caller_.permit(own_[Callback::permit], attempt, node);
  }
  Status pre_bind(Attempt& attempt, NodeId node) override { return on_node(Callback::pre_bind, attempt, node); }
  Status bind(Attempt& attempt, NodeId node) override { return on_node(Callback::bind, attempt, node); }
  void post_bind(Attempt& attempt, NodeId node) override { on_node(Callback::post_bind, attempt, node); }

 private:
  Status on_node(Callback callback, Attempt& attempt, NodeId node) {
    return own_[callback] ? caller_.on_node(own_[callback], callback, attempt, node) : Status();
  }

  void on_trial(Callback callback, Attempt& attempt, PodId other, NodeId node) {
    if (!own_[callback]) return;
    const auto push_both = [&](lua_State* state) {
      caller_.runtime.push_pod(state, other);
      caller_.runtime.push_node(state, node);
    };
    caller_.runtime.call(own_[callback], {caller_.handle, caller_.plugin, callback, &attempt}, push_both, nullptr,
                         nullptr);
  }

  void outside_attempts(Callback callback, const Runtime::Push& arguments, const Runtime::Read& read) {
    caller_.runtime.call(own_[callback], {caller_.handle, caller_.plugin, callback}, arguments, nullptr, read);
  }

  Caller caller_;
  const Functions& own_;
};

}  // namespace

std::unique_ptr<Plugin> make_script_plugin(Handle& handle, const Declaration& declaration, const doc::Document& args) {
  return std::make_unique<ScriptPlugin>(handle, declaration, args);
}

}  // namespace koord::sim::lua
