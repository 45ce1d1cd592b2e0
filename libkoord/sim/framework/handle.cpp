#include "sim/framework/handle.hpp"

#include <fmt/core.h>

#include <ranges>

#include "sim/framework/record.hpp"

namespace koord::sim {

Handle::Handle(World& world, const Config& config, const Profile& profile, const Extenders& extenders)
    : world_(world), config_(config), profile_(profile), extenders_(extenders) {
  for (const ConfiguredPlugin& configured : profile.plugins) {
    plugins_.push_back(configured.make(*this));
    runs_user_code_ = runs_user_code_ || plugins_.back()->runs_user_code();
  }
  for (int point = 0; point < point_count; ++point) {
    for (const std::uint32_t at : profile.order[point]) {
      slots_[point].push_back({profile.plugins[at].kind.name, plugins_[at].get(), &profile.plugins[at]});
    }
  }
  const auto find_unprepared = [&](Point point, Point before) {
    std::vector<Slot> unprepared = plugins_at(point);
    std::erase_if(unprepared, [&](const Slot& slot) {
      const auto is_this = [&](const Slot& other) { return other.plugin == slot.plugin; };
      return !slot.configured->kind.points.has(before) || std::ranges::any_of(plugins_at(before), is_this);
    });
    return unprepared;
  };
  unprepared_filters_ = find_unprepared(Point::filter, Point::pre_filter);
  unprepared_scores_ = find_unprepared(Point::score, Point::pre_score);
}

void Handle::run_before_first_pod() {
  for (const std::unique_ptr<Plugin>& plugin : plugins_) plugin->before_first_pod();
}

void record_call(const Attempt& attempt, Point point, std::string_view plugin, const Status& status) {
  if (attempt.record != nullptr) attempt.record->calls.push_back({point, plugin, status});
}

Status plugin_error(Point point, std::string_view plugin, const Status& status) {
  return Status::error(fmt::format("running {} plugin \"{}\": {}", name_of(point), plugin, status.message));
}

NodeTrial::NodeTrial(Handle& handle, Attempt& attempt, NodeId node) : handle_(handle), attempt_(attempt), node_(node) {
  ++handle_.world_.trials_;
}

NodeTrial::~NodeTrial() noexcept(false) {
  // A fault ends the run, so nothing needs to be put back.
  if (std::uncaught_exceptions() > 0) return;
  for (const Change done : std::views::reverse(changes_)) apply(done.opposite());
  --handle_.world_.trials_;
}

void NodeTrial::change(Change change) {
  apply(change);
  const auto undone = std::find(changes_.rbegin(), changes_.rend(), change.opposite());
  if (undone == changes_.rend()) {
    changes_.push_back(change);
  } else {
    changes_.erase(std::next(undone).base());
  }
}

void NodeTrial::apply(Change change) {
  Cluster& cluster = handle_.world_.cluster_;
  if (change.adds) {
    cluster.add_to_node_info(change.pod, node_);
  } else {
    cluster.remove_from_node_info(change.pod, node_);
  }
  for (const Handle::Slot& slot : handle_.active_filters_) {
    if (handle_.fixed_answer_of(slot.plugin) != nullptr) continue;
    if (change.adds) {
      slot.plugin->add_pod(attempt_, change.pod, node_);
    } else {
      slot.plugin->remove_pod(attempt_, change.pod, node_);
    }
  }
}

}  // namespace koord::sim
