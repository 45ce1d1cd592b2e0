#include "kube/api/requests.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "doc/read.hpp"

using namespace koord;

namespace {

kube::PodSpec defaulted_spec(std::string_view yaml) {
  kube::Notes notes;
  kube::PodSpec spec = kube::PodSpec::decode(doc::parse(yaml, "spec").root(), notes);
  kube::apply_pod_defaults(spec);
  return spec;
}

std::string amounts_text(const kube::ResourceList& list) {
  std::string text;
  for (const auto& [name, amount] : list) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, amount.text());
  return text;
}

}  // namespace

TEST_CASE("a pod requests the sum of its containers, or its largest init container, for each resource") {
  const kube::PodSpec spec = defaulted_spec(R"(
    initContainers: [{resources: {requests: {cpu: 3, memory: 1Mi}}}, {resources: {requests: {cpu: 1}}}]
    containers: [{resources: {requests: {cpu: 1, memory: 2Mi}}}, {resources: {requests: {cpu: 1, memory: 2Mi}}}])");
  CHECK(amounts_text(kube::pod_requests(spec)) == "cpu=3 memory=4Mi");
}

TEST_CASE("a sidecar runs beside the containers, and beside only the init containers that come after it") {
  const std::string sidecar = "{restartPolicy: Always, resources: {requests: {cpu: 2}}}";
  const std::string init = "{resources: {requests: {cpu: 4}}}";
  const auto cpu_with = [](const std::string& init_containers) {
    const std::string containers = "containers: [{resources: {requests: {cpu: 1}}}]";
    return amounts_text(kube::pod_requests(defaulted_spec(containers + "\ninitContainers: [" + init_containers + "]")));
  };
  CHECK(cpu_with(sidecar) == "cpu=3");
  CHECK(cpu_with(sidecar + ", " + init) == "cpu=6");
  CHECK(cpu_with(init + ", " + sidecar) == "cpu=4");
}

TEST_CASE("a limit stands in for an absent request, but not for a request of zero") {
  const kube::PodSpec spec =
      defaulted_spec("containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 1, memory: 1Gi}}}]");
  CHECK(amounts_text(kube::pod_requests(spec)) == "cpu=0 memory=1Gi");
}

TEST_CASE("the overhead adds to each request, and only to the limits that are set") {
  const kube::PodSpec spec = defaulted_spec(R"(
    overhead: {cpu: 250m, memory: 1Mi}
    containers: [{resources: {limits: {cpu: 1}}}])");
  CHECK(amounts_text(kube::pod_requests(spec)) == "cpu=1250m memory=1Mi");
  CHECK(amounts_text(kube::pod_limits(spec)) == "cpu=1250m");
}

TEST_CASE("a pod's own requests replace its containers', and default to theirs before its own limits") {
  const kube::PodSpec spec = defaulted_spec(R"(
    resources: {limits: {cpu: 4, memory: 1Gi}}
    containers: [{resources: {requests: {cpu: 1}, limits: {a.io/gpu: 1}}}])");
  CHECK(amounts_text(kube::pod_requests(spec)) == "a.io/gpu=1 cpu=1 memory=1Gi");
}

TEST_CASE("scoring counts 100m and 200Mi for each container that leaves them out") {
  const kube::PodSpec spec = defaulted_spec("containers: [{resources: {requests: {cpu: 0}}}, {name: bare}]");
  CHECK(amounts_text(kube::scored_requests(spec)) == "cpu=100m memory=400Mi");
}
