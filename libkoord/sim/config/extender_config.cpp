// Follows validateExtenders in pkg/scheduler/apis/config/validation/validation.go, and buildExtenders in
// pkg/scheduler/scheduler.go.

#include "kube/api/resources.hpp"
#include "net/base64.hpp"
#include "net/url.hpp"
#include "sim/config/config.hpp"

namespace koord::sim {
namespace {

/// The files are on the scheduler's host, so they are read only if the extender is to be called.
ExtenderConfig::Tls decode_tls(const doc::Field& tls) {
  tls.allow_only({"insecure", "serverName", "certFile", "keyFile", "caFile", "certData", "keyData", "caData"});
  for (const std::string_view key : {"certData", "keyData", "caData"}) {
    if (!net::from_base64(tls[key].string(""))) tls[key].fail("is not base64");
  }
  const std::string authority = net::from_base64(tls["caData"].string("")).value_or("");
  if (!authority.empty() && authority.find("-----BEGIN ") == std::string::npos) tls["caData"].fail("is not PEM");
  if (tls["insecure"].boolean(false) && (!authority.empty() || !tls["caFile"].string("").empty())) {
    tls["insecure"].fail("may not be set together with caFile or caData");
  }
  return {tls["insecure"].boolean(false), tls["serverName"].text(), tls["certFile"].text(), tls["keyFile"].text(),
          tls["caFile"].text(),           tls["certData"].text(),   tls["keyData"].text(),  tls["caData"].text()};
}

ExtenderConfig decode_one(const doc::Field& field) {
  field.allow_only({"urlPrefix", "filterVerb", "preemptVerb", "prioritizeVerb", "weight", "bindVerb", "enableHTTPS",
                    "tlsConfig", "httpTimeout", "nodeCacheCapable", "managedResources", "ignorable"});
  ExtenderConfig extender{.url_prefix = field["urlPrefix"].text(),
                          .name = net::masked_url(field["urlPrefix"].string("")),
                          .filter_verb = field["filterVerb"].text(),
                          .prioritize_verb = field["prioritizeVerb"].text(),
                          .preempt_verb = field["preemptVerb"].text(),
                          .bind_verb = field["bindVerb"].text(),
                          .node_cache_capable = field["nodeCacheCapable"].boolean(false),
                          .ignorable = field["ignorable"].boolean(false),
                          .enable_https = field["enableHTTPS"].boolean(false),
                          .tls = decode_tls(field["tlsConfig"]),
                          .place = field.place()};
  field["weight"].integer(0);  // must be a number even where it is not used
  if (!extender.prioritize_verb.empty()) extender.weight = field["weight"].integer_in(1, INT32_MAX);
  if (const doc::Field timeout = field["httpTimeout"]) {
    const std::optional<Duration> parsed = parse_duration(timeout.string());
    if (!parsed) timeout.fail("must be a duration, such as 5s");
    if (*parsed > Duration::zero()) extender.timeout = *parsed;
  }
  for (const doc::Field resource : field["managedResources"].items()) {
    resource.allow_only({"name", "ignoredByScheduler"});
    const std::string name(resource["name"].string());
    if (!kube::is_extended_resource(name)) resource["name"].fail("must be an extended resource, such as example.com/x");
    extender.managed_resources.push_back(name);
    if (resource["ignoredByScheduler"].boolean(false)) extender.ignored_by_scheduler.push_back(name);
  }
  return extender;
}

}  // namespace

std::vector<ExtenderConfig> decode_extenders(const doc::Field& list) {
  std::vector<ExtenderConfig> extenders;
  std::vector<std::string> managed;
  bool has_binder = false;
  for (const doc::Field field : list.items()) {
    const ExtenderConfig& extender = extenders.emplace_back(decode_one(field));
    if (!extender.bind_verb.empty()) {
      if (has_binder) field["bindVerb"].fail("only one extender can implement bind");
      has_binder = true;
    }
    for (const std::string& name : extender.managed_resources) {
      if (std::find(managed.begin(), managed.end(), name) != managed.end()) {
        field["managedResources"].fail(name + " is managed twice");
      }
      managed.push_back(name);
    }
  }
  std::stable_partition(extenders.begin(), extenders.end(), [](const auto& extender) { return !extender.ignorable; });
  return extenders;
}

}  // namespace koord::sim
