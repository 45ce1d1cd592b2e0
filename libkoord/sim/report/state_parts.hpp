#pragma once

#include <functional>

#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

/// What the files that write a state share.
namespace koord::sim::state {

struct Kind {
  std::string_view api_version, name;
};

/// A merge patch to an object's document. One that a controller made has none, so the patch is all of it.
struct Edit {
  /// Leaves a manifest without a uid, so that controllers act on it again in the next run.
  bool stays_raw = false;
  /// Each adds members to an open object of the patch: its metadata, and its top level.
  std::function<void(doc::Writer&)> metadata;
  std::function<void(doc::Writer&)> body;
};

void write_edited(doc::Writer& out, Kind kind, const kube::Meta& meta, const Edit& edit = {});

template <typename Objects>
void write_unchanged(doc::Writer& out, Kind kind, const Objects& objects) {
  for (const auto& object : objects) write_edited(out, kind, object.meta);
}

/// False for a pod that was evicted, never created, or taken off its node for good.
bool pod_remains(PodId pod, const Scheduler& run);

void write_storage(doc::Writer& out, const Scheduler& run);
void write_devices(doc::Writer& out, const Scheduler& run);

}  // namespace koord::sim::state
