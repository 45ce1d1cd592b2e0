#include "health/monitor/taint_lease.hpp"

#include <thread>

#include "base/timestamp.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "health/sources/back_off.hpp"

namespace koord::health {
namespace {

const char* const leases_path = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";
constexpr std::string_view lease_name = "koordctl-health-taints";
constexpr std::string_view claims_annotation = "koordctl.koordinator.sh/taint-claims";

/// The body that creates the Lease or, with a version, the patch that fails unless the Lease is still at that version.
std::string encode_lease(const TaintClaims& claims, std::string_view lease_version) {
  const std::string annotation = doc::json_text([&](doc::Writer& json) {
    json.begin_object().member("apiVersion", doc::api_version).member("checkedAt", timestamp_text(claims.checked_at));
    json.key("nodes").begin_object();
    for (const auto& [node, version] : claims.versions) json.member(node, version);
    json.end().end();
  });
  return doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("metadata").begin_object().member("name", lease_name);
    if (!lease_version.empty()) json.member("resourceVersion", lease_version);
    json.key("annotations").begin_object().member(claims_annotation, annotation).end().end().end();
  });
}

void try_to_update_claims(net::ApiClient& api, const std::function<void(TaintClaims&)>& change) {
  const std::string path = fmt::format("{}/{}", leases_path, lease_name);
  const std::optional<doc::Document> lease = api.find(path);
  const TaintClaims before = lease ? TaintClaims::decode(lease->root()) : TaintClaims();
  TaintClaims claims = before;
  change(claims);
  if (claims == before) return;
  if (lease) {
    api.patch(path, net::Patch::merge, encode_lease(claims, lease->root()["metadata"]["resourceVersion"].string()));
  } else {
    api.create(leases_path, encode_lease(claims, ""));
  }
}

}  // namespace

TaintClaims TaintClaims::decode(const doc::Field& lease) try {
  const doc::Field annotation = lease["metadata"]["annotations"][claims_annotation];
  if (!annotation) return {};
  const doc::Document document = doc::parse_json(annotation.string(), std::string(claims_annotation));
  const doc::Field root = document.root();
  root["apiVersion"].choice({doc::api_version});
  TaintClaims claims{.checked_at = root["checkedAt"].timestamp()};
  for (const doc::Field claim : root["nodes"].members()) claims.versions.emplace(claim.key(), claim.string());
  return claims;
} catch (const Error& error) {
  throw Error::could_not_run(fmt::format("cannot read the Lease kube-system/{}: {}", lease_name, error.what()),
                             "remove its annotation, and the nodes will write it anew");
}

void update_taint_claims(net::ApiClient& api, const std::function<void(TaintClaims&)>& change) {
  constexpr int conflict = 409;
  // Each conflict is another node's success, and those that find no room write nothing. So a crowd soon thins out.
  constexpr int most_attempts = 40;
  for (int attempt = 1;; ++attempt) {
    try {
      try_to_update_claims(api, change);
      return;
    } catch (const net::ApiError& error) {
      if (error.status() != conflict || attempt == most_attempts) throw;
    }
    std::this_thread::sleep_for(jittered(attempt * std::chrono::milliseconds(20)));
  }
}

}  // namespace koord::health
