#pragma once

#include <functional>
#include <string>
#include <vector>

#include "doc/field.hpp"
#include "kube/api/coverage.hpp"
#include "kube/api/resource_names.hpp"

namespace koord::kube {

/// One object of the input. It is valid only during the callback: make a doc::Document of `field` to keep it.
struct Object {
  std::string_view api_version;  // may be empty
  std::string_view kind;
  doc::Field field;

  /// Whether it is Kubernetes' own Pod, Node or the like, and not an add-on's kind of that name.
  bool is_core(std::string_view core_kind) const { return kind == core_kind && group().empty(); }
  std::string_view group() const { return group_of(api_version); }
};

using PrepareObject = std::function<std::unique_ptr<doc::Prepared>(const Object&)>;
using ObjectSink = std::function<void(const Object&)>;

/// Streams every object that the `-f` arguments hold, in order and without managedFields. Lists, typed lists, arrays
/// and kube-scheduler-simulator snapshots are taken apart. Whatever would leave objects unread is bad input: an empty
/// argument, a list that is cut short or lacks pages, a server's refusal, a source that is not rendered. Some of that
/// is found only at the end, so act on nothing before this returns, and give it all the arguments at once. `prepare` is
/// as doc::Sink's `prepare_item`.
Coverage read_objects(const std::vector<std::string>& paths, const ObjectSink& sink, const PrepareObject& prepare = {});

}  // namespace koord::kube
