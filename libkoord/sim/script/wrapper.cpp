// A script's Before and After functions around a plugin. The idea is that of kube-scheduler-simulator's
// simulator/scheduler/plugin/wrappedplugin.go.
#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/framework/record.hpp"
#include "sim/script/caller.hpp"

namespace koord::sim::lua {
namespace {

class Wrapper : public Plugin {
 public:
  Wrapper(Handle& handle, const Declaration& declaration, const PluginKind& kind, std::unique_ptr<Plugin> inner)
      : caller_(handle, handle.world().keep(kind.name)),
        before_(declaration.before),
        after_(declaration.after),
        inner_(std::move(inner)),
        scores_unprepared_(kind.without_pre_score.empty()) {}

  bool runs_user_code() const override { return true; }
  void before_first_pod() override { inner_->before_first_pod(); }
  Status pre_enqueue(PodId pod) override { return inner_->pre_enqueue(pod); }
  bool less(PodId left, PodId right) override { return inner_->less(left, right); }

  Status pre_filter(Attempt& attempt) override {
    can_filter_ = false;
    can_reserve_ = false;
    std::optional<NodeSet> own_limit;
    const auto run = [&] {
      const Status own = inner_->pre_filter(attempt);
      can_filter_ = own.ok() || own.code == Code::unschedulable;
      can_reserve_ = can_filter_ || own.code == Code::skip;
      own_limit = attempt.limit;
      return own;
    };
    Status status = around<Status>(
        Callback::pre_filter, attempt, no_node, run,
        [&](const Function& function, const Status* own) { return caller_.pre_filter(function, attempt, own); });
    if (own_limit != attempt.limit)
      note(Callback::pre_filter, attempt, no_node, limit_text(own_limit), limit_text(attempt.limit));
    // The script's own Filter functions are to run even if the plugin has nothing to check.
    if (status.code == Code::skip && wraps(Callback::filter)) {
      can_filter_ = false;
      return {};
    }
    return status;
  }

  void add_pod(Attempt& attempt, PodId other, NodeId node) override {
    if (can_filter_) inner_->add_pod(attempt, other, node);
  }

  void remove_pod(Attempt& attempt, PodId other, NodeId node) override {
    if (can_filter_) inner_->remove_pod(attempt, other, node);
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (!wraps(Callback::filter)) {
      if (can_filter_) inner_->filter(attempt, batch);
      return;
    }
    batch.for_each([&](NodeId node, auto refuse) {
      Rejections reasons;
      const Status status = on_node(Callback::filter, attempt, node, [&] {
        NodeBatch::Lane lane = NodeBatch::Lane::of(node);
        NodeBatch single({&lane, 1}, reasons);
        if (can_filter_ && single.begin(batch.plugin())) inner_->filter(attempt, single);
        return status_of(reasons, node);
      });
      if (status == status_of(reasons, node)) {
        for (const Rejection& reason : reasons) refuse(reason.code, reason.reason);
      } else if (!status.ok()) {
        refuse(status.is_rejection() ? status.code : Code::error, caller_.keep_reason(status));
      }
    });
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    PostFilterResult result = around<PostFilterResult>(
        Callback::post_filter, attempt, no_node, [&] { return inner_->post_filter(attempt, diagnosis); },
        [&](const Function& function, const PostFilterResult* own) {
          return caller_.post_filter(function, attempt, diagnosis, own);
        });
    if (result.status.code == Code::skip) result.status = {Code::unschedulable};
    return result;
  }

  Status pre_score(Attempt& attempt, const NodeSample& sample) override {
    can_score_ = false;
    const auto run = [&] {
      const Status own = inner_->pre_score(attempt, sample);
      can_score_ = own.ok() || (own.code == Code::skip && scores_unprepared_);
      return own;
    };
    Status status = around<Status>(
        Callback::pre_score, attempt, no_node, run,
        [&](const Function& function, const Status* own) { return caller_.pre_score(function, attempt, sample, own); });
    if (status.code == Code::skip && (wraps(Callback::score) || wraps(Callback::normalize_score))) {
      can_score_ = false;
      return {};
    }
    return status;
  }

  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    std::map<NodeId, double> skipped;
    for (const NodeId node : before_[Callback::score] ? sample.list() : std::vector<NodeId>()) {
      std::optional<double> given;
      Status status = caller_.score(before_[Callback::score], attempt, node, given);
      if (status.ok() && !given) continue;
      note(Callback::score, attempt, node, std::nullopt,
           status.ok() || status.code == Code::skip ? text_of(given.value_or(0)) : text_of(status));
      if (!status.ok() && status.code != Code::skip) return status;
      skipped[node] = given.value_or(0);
    }
    // Some plugins score a node by the whole sample, so they are asked about all of it.
    if (can_score_ && skipped.size() < sample.size()) {
      if (Status own = inner_->score(attempt, sample, scores); !own.ok()) return own;
    }
    for (const auto& [node, given] : skipped) scores.edit(sample)[node] = given;
    for (const NodeId node : after_[Callback::score] ? sample.list() : std::vector<NodeId>()) {
      if (skipped.contains(node)) continue;
      std::optional<double> score = scores[node];
      Status status = caller_.score(after_[Callback::score], attempt, node, score);
      if (!status.ok() || *score != scores[node])
        note(Callback::score, attempt, node, text_of(scores[node]), status.ok() ? text_of(*score) : text_of(status));
      if (!status.ok()) return status;
      scores.edit(sample)[node] = *score;
    }
    return {};
  }

  Status normalize_score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    const auto ask = [&](const Function& function, const Status* own) {
      std::vector<std::pair<NodeId, double>> earlier;
      if (attempt.record != nullptr) sample.for_each([&](NodeId node) { earlier.emplace_back(node, scores[node]); });
      const Status status = caller_.normalize_score(function, attempt, sample, scores, own);
      for (const auto& [node, score] : earlier) {
        if (score != scores[node])
          note(Callback::normalize_score, attempt, node, text_of(score), text_of(scores[node]));
      }
      return status;
    };
    return passing_over_skip(around<Status>(
        Callback::normalize_score, attempt, no_node,
        [&] { return can_score_ ? inner_->normalize_score(attempt, sample, scores) : Status(); }, ask));
  }

  Status reserve(Attempt& attempt, NodeId node) override {
    return on_node(Callback::reserve, attempt, node,
                   [&] { return can_reserve_ ? inner_->reserve(attempt, node) : Status(); });
  }

  void unreserve(Attempt& attempt, NodeId node) override {
    on_node(Callback::unreserve, attempt, node, [&] {
      inner_->unreserve(attempt, node);
      return Status();
    });
  }

  PermitResult permit(Attempt& attempt, NodeId node) override {
    const PermitResult result = around<PermitResult>(
        Callback::permit, attempt, node, [&] { return inner_->permit(attempt, node); },
        [&](const Function& function, const PermitResult* own) {
          return caller_.permit(function, attempt, node, own);
        });
    return {passing_over_skip(result.status), result.timeout};
  }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    return on_node(Callback::pre_bind, attempt, node, [&] { return inner_->pre_bind(attempt, node); });
  }

  Status bind(Attempt& attempt, NodeId node) override {
    return on_node(Callback::bind, attempt, node, [&] { return inner_->bind(attempt, node); });
  }

  void post_bind(Attempt& attempt, NodeId node) override {
    on_node(Callback::post_bind, attempt, node, [&] {
      inner_->post_bind(attempt, node);
      return Status();
    });
  }

 private:
  bool wraps(Callback callback) const { return before_[callback] || after_[callback]; }

  static const Status& status_in(const Status& status) { return status; }
  static const Status& status_in(const auto& result) { return result.status; }
  static Status passing_over_skip(const Status& status) { return status.code == Code::skip ? Status() : status; }

  static std::string text_of(double score) { return fmt::format("{:.0f}", score); }
  static std::string text_of(const Status& status) {
    return fmt::format("{}{}{}", name_of(status.code), status.message.empty() ? "" : ": ", status.message);
  }
  static std::string text_of(const PermitResult& result) {
    return text_of(result.status) + (result.status.code == Code::wait ? " for " + duration_text(result.timeout) : "");
  }
  std::string text_of(const PostFilterResult& result) const {
    const NodeId node = result.nominated.value_or(no_node);
    return text_of(result.status) + (node != no_node ? ", nominating " + caller_.handle.catalog().node_name(node) : "");
  }
  static std::string limit_text(const std::optional<NodeSet>& limit) {
    return limit ? "only " + counted(limit->count(), "node") : "all nodes";
  }

  void note(Callback callback, const Attempt& attempt, NodeId node, std::optional<std::string> own,
            std::string changed) const {
    if (attempt.record != nullptr)
      attempt.record->changes.push_back(
          {info_of(callback).name, caller_.plugin, node, std::move(own), std::move(changed)});
  }

  /// `run()` calls the plugin, and `ask(function, own)` the script.
  template <typename Result, typename Run, typename Ask>
  Result around(Callback callback, const Attempt& attempt, NodeId node, Run run, Ask ask) {
    if (before_[callback]) {
      if (Result early = ask(before_[callback], nullptr); !status_in(early).ok()) {
        if (attempt.record != nullptr) note(callback, attempt, node, std::nullopt, text_of(early));
        return early;
      }
    }
    Result own = run();
    if (!after_[callback]) return own;
    Result changed = ask(after_[callback], &own);
    if (attempt.record != nullptr && text_of(own) != text_of(changed))
      note(callback, attempt, node, text_of(own), text_of(changed));
    return changed;
  }

  template <typename Run>
  Status on_node(Callback callback, Attempt& attempt, NodeId node, Run run) {
    const auto ask = [&](const Function& function, const Status* own) {
      return caller_.on_node(function, callback, attempt, node, own);
    };
    const Status status = around<Status>(callback, attempt, node, run, ask);
    return callback == Callback::bind ? status : passing_over_skip(status);
  }

  Caller caller_;
  const Functions &before_, &after_;
  std::unique_ptr<Plugin> inner_;
  const bool scores_unprepared_;
  /// False while the plugin lacks what its PreFilter or PreScore would have worked out for this pod.
  bool can_filter_ = true, can_reserve_ = true, can_score_ = true;
};

}  // namespace

std::unique_ptr<Plugin> make_wrapper(Handle& handle, const Declaration& declaration, const PluginKind& kind,
                                     std::unique_ptr<Plugin> inner) {
  return std::make_unique<Wrapper>(handle, declaration, kind, std::move(inner));
}

}  // namespace koord::sim::lua
