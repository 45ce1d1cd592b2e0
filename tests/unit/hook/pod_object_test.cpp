#include "hook/model/pod_object.hpp"

#include <doctest/doctest.h>

#include "doc/read.hpp"

namespace koord::hook {
namespace {

Pod listed_pod(const std::string& rest) {
  return read_listed_pod(doc::parse("kind: Pod\nmetadata: {name: p, uid: u}\n" + rest, "pod").root());
}

TEST_CASE("a pod's quota is the most that can run at once, as the kubelet works it out") {
  const std::string containers = "containers: [{name: a, resources: {limits: {cpu: 1}}}]";
  const auto quota_with = [&](const std::string& more) {
    return listed_pod("spec: {" + containers + ", " + more + "}").quota;
  };
  CHECK(quota_with("overhead: {cpu: 250m}") == 125000);
  CHECK(quota_with("initContainers: [{name: i, resources: {limits: {cpu: 3}}}]") == 300000);
  CHECK(quota_with("initContainers: [{name: i, restartPolicy: Always, resources: {limits: {cpu: 3}}}]") == 400000);
  CHECK(quota_with("initContainers: [{name: i}]") == 0);
  CHECK(quota_with("initContainers: [{name: i}], resources: {limits: {cpu: 2}}") == 200000);
}

TEST_CASE("a container has ended only if the kubelet will not start it again") {
  const auto has_ended = [](const std::string& policy, const std::string& exit_code) {
    return listed_pod("spec: {restartPolicy: " + policy + ", containers: [{name: a}]}\n" +
                      "status: {containerStatuses: [{name: a, state: {terminated: {exitCode: " + exit_code + "}}}]}")
        .containers.at(0)
        .has_ended;
  };
  CHECK(!has_ended("Always", "0"));
  CHECK(has_ended("OnFailure", "0"));
  CHECK(!has_ended("OnFailure", "1"));
  CHECK(has_ended("Never", "1"));
}

TEST_CASE("what only the scheduler reads cannot stop the hooks") {
  const Pod pod = listed_pod(
      "spec: {containers: [{name: a}], workloadRef: {name: w}, tolerations: [{key: k, operator: Newer}], newer: 1}");
  CHECK(pod.fault == "");
  CHECK(pod.containers.size() == 1);
}

TEST_CASE("an odd pod in a server's list becomes that pod's fault") {
  const Pod pod = listed_pod("spec: {containers: [{name: a, resources: {limits: {cpu: many}}}]}");
  CHECK(pod.name == "p");
  CHECK(pod.fault != "");
  for (const char* text : {"[1]", R"({"metadata": 3})", R"({"metadata": {"name": []}})"}) {
    CHECK(read_listed_pod(doc::parse_json(text, "pod").root()).fault != "");
  }
}

TEST_CASE("a mirror pod's cgroup goes by the static pod's uid") {
  const auto uid_with = [](const std::string& owners) {
    const std::string text = "metadata: {name: p, uid: u, annotations: {kubernetes.io/config.mirror: static}, " +
                             owners + "}\nspec: {containers: [{name: a}]}";
    return read_listed_pod(doc::parse(text, "pod").root()).uid;
  };
  CHECK(uid_with("ownerReferences: [{kind: Node, name: node1, controller: true}]") == "static");
  CHECK(uid_with("ownerReferences: []") == "u");
}

}  // namespace
}  // namespace koord::hook
