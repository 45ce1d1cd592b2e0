#pragma once

#include <nlohmann/json_fwd.hpp>

#include "kube/write/encode.hpp"

namespace koord::kube {

using Json = nlohmann::ordered_json;

Json json_of(const doc::Value& value);

/// Writes objects as one List, which kubectl and a later -f take. Of each it writes only what a snapshot keeps, so no
/// secret of the input gets into it.
class StateList {
 public:
  struct Kind {
    std::string_view api_version, name;
  };

  /// The one field that a List has for a version, metadata.resourceVersion, holds ours.
  explicit StateList(doc::Writer& out);

  /// The annotations of `overrides` are kept, whatever their keys.
  void add(const Pod& pod, const PodOverrides& overrides);
  void add(const Node& node);
  /// The object's document, with a uid, so that the next run takes it as part of the cluster.
  void add(Kind kind, const Meta& meta);
  /// The same after an RFC 7386 merge patch. An object that a controller made has no document, so that is all of it.
  void add(Kind kind, const Meta& meta, const Json& patch);
  /// Without the credentials of its extenders.
  void add_scheduler_config(const doc::Field& config);

  /// `skipped` names the resources that the input is known to lack, and `server_version`, unless it is empty, the
  /// release of Kubernetes, as a snapshot does.
  void finish(const std::vector<std::string>& skipped = {}, std::string_view server_version = {});

 private:
  doc::Writer& out_;
};

}  // namespace koord::kube
