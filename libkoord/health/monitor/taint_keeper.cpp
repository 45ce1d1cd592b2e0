#include "health/monitor/taint_keeper.hpp"

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "health/model/node_condition.hpp"

namespace koord::health {
namespace {

constexpr int http_forbidden = 403;
constexpr int http_conflict = 409;

/// Taints can only be replaced as a whole. The version makes sure that we drop nobody else's.
std::string taints_patch(const doc::Field& node, bool wanted) {
  return doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("metadata").begin_object();
    json.member("resourceVersion", node["metadata"]["resourceVersion"].string()).end();
    json.key("spec").begin_object().key("taints").begin_array();
    for (const doc::Field taint : node["spec"]["taints"].items()) {
      if (taint["key"].string("") != taint_key) json.value(taint.value());
    }
    if (wanted) json.begin_object().member("key", taint_key).member("effect", "NoSchedule").end();
    json.end().end().end();
  });
}

}  // namespace

TaintKeeper::TaintKeeper(net::ApiClient& api, const net::KubeAccess& kube, TaintLimit limit, Duration longest_pause)
    : api_(api), node_name_(kube.node_name()), node_path_(kube.node_path()), limit_(limit), back_off_(longest_pause) {}

TaintKeeper::Outcome TaintKeeper::keep(doc::Document node, bool wanted) {
  wanted_ = wanted;
  has_succeeded_ = false;
  try {
    const Outcome outcome = change_taint(std::move(node), wanted);
    has_succeeded_ = outcome != Outcome::withheld;
    if (has_succeeded_) {
      back_off_.note_success();
    } else {
      back_off_.note_failure();
    }
    return outcome;
  } catch (const net::ApiError& error) {
    back_off_.note_failure();
    if (error.status() != http_forbidden) throw;
    throw Error::could_not_run(error.message(),
                               "--taint needs the roles that koordctl-kubernetes(7) lists; under NodeRestriction, a "
                               "kubelet's own credentials may never change taints");
  } catch (const Error&) {
    back_off_.note_failure();
    throw;
  }
}

std::string TaintKeeper::reason_to_withhold() const {
  return fmt::format("--max-tainted allows {} of {}, and leaves no room for this one", room_.allowed,
                     counted(room_.nodes, "node"));
}

TaintKeeper::Outcome TaintKeeper::change_taint(doc::Document node, bool wanted) {
  constexpr int most_attempts = 5;
  for (int attempt = 1; attempt <= most_attempts; ++attempt) {
    if (has_health_taint(node.root()) == wanted) return Outcome::unchanged;
    if (wanted && !limit_.allows_all()) {
      room_ = claim_room_for_taint(api_, limit_, node_name_, node.root()["metadata"]["resourceVersion"].text());
      if (!room_.is_granted) return Outcome::withheld;
    }
    if (patch_taints(node.root(), wanted)) {
      if (!wanted && !limit_.allows_all()) give_up_room_for_taint(api_, node_name_);
      return wanted ? Outcome::added : Outcome::removed;
    }
    node = api_.get(node_path_);
  }
  throw Error::could_not_run("someone else changed the Node before each attempt to change its taints");
}

bool TaintKeeper::patch_taints(const doc::Field& node, bool wanted) {
  try {
    api_.patch(node_path_, net::Patch::merge, taints_patch(node, wanted));
    return true;
  } catch (const net::ApiError& error) {
    if (error.status() == http_conflict) return false;
    // A node that may not taint must not keep the room from one that may. After any other failure, the write may yet
    // take effect.
    if (error.status() == http_forbidden && wanted && !limit_.allows_all()) give_up_room_for_taint(api_, node_name_);
    throw;
  }
}

}  // namespace koord::health
