#include "sim/framework/binding_cycle.hpp"

#include <ranges>

#include "sim/framework/fit_message.hpp"
#include "sim/framework/record.hpp"

namespace koord::sim {
namespace {

Status failure(Point point, std::string_view plugin, const Status& status) {
  return status.is_rejection() ? rejected_on_node(status) : plugin_error(point, plugin, status);
}

Status run_until_failure(Handle& handle, Point point, Status (Plugin::*stage)(Attempt&, NodeId), Attempt& attempt,
                         NodeId node) {
  for (const Handle::Slot& slot : handle.plugins_at(point)) {
    const Status status = (slot.plugin->*stage)(attempt, node);
    record_call(attempt, point, slot.name, status);
    if (!status.ok()) return failure(point, slot.name, status);
  }
  return {};
}

Status run_binders(Handle& handle, Attempt& attempt, NodeId node) {
  for (const Handle::Slot& slot : handle.plugins_at(Point::bind)) {
    Status status = slot.plugin->bind(attempt, node);
    record_call(attempt, Point::bind, slot.name, status);
    if (status.code == Code::skip) continue;
    return status.ok() || status.is_rejection() ? status : plugin_error(Point::bind, slot.name, status);
  }
  return Status::error("every Bind plugin skipped the pod");
}

}  // namespace

Status rejected_on_node(const Status& rejection) {
  FitMessage message;
  message.add(rejection.message, 1);
  return {rejection.code, message.text(1)};
}

Status reserve_and_permit(Handle& handle, Attempt& attempt, NodeId node) {
  World& world = handle.world();
  world.place(attempt.id, node);
  world.nominate(attempt.id, no_node);
  if (Status status = run_until_failure(handle, Point::reserve, &Plugin::reserve, attempt, node); !status.ok()) {
    return status;
  }
  constexpr Duration longest_wait = std::chrono::minutes(15);
  std::vector<WaitingPod::Wait> waits;
  for (const Handle::Slot& slot : handle.plugins_at(Point::permit)) {
    const auto [status, timeout] = slot.plugin->permit(attempt, node);
    if (attempt.record != nullptr) attempt.record->calls.push_back({Point::permit, slot.name, status, timeout});
    if (status.code == Code::wait) {
      waits.push_back({slot.name, std::clamp(timeout, Duration::zero(), longest_wait)});
    } else if (!status.ok()) {
      return failure(Point::permit, slot.name, status);
    }
  }
  if (waits.empty()) return {};
  world.waiting_pods().add({attempt.id, node, attempt.serial, world.now(), std::move(waits)});
  return {Code::wait};
}

Status bind(Handle& handle, Attempt& attempt, NodeId node) {
  Status status = run_until_failure(handle, Point::pre_bind, &Plugin::pre_bind, attempt, node);
  if (status.ok()) status = run_binders(handle, attempt, node);
  if (!status.ok()) return status;
  for (const Handle::Slot& slot : handle.plugins_at(Point::post_bind)) slot.plugin->post_bind(attempt, node);
  return {};
}

void unreserve(Handle& handle, Attempt& attempt, NodeId node) {
  const std::vector<Handle::Slot>& reservers = handle.plugins_at(Point::reserve);
  for (const Handle::Slot& slot : std::views::reverse(reservers)) slot.plugin->unreserve(attempt, node);
  handle.world().remove(attempt.id);
}

}  // namespace koord::sim
