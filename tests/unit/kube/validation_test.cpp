#include "kube/admission/validation.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "doc/read.hpp"
#include "kube/api/kinds.hpp"
#include "kube/api/pod.hpp"
#include "kube/api/requests.hpp"
#include "kube/api/schema.hpp"

using namespace koord;

namespace {

/// The field for which a pod with this container is refused, or nothing.
std::string refused_field(std::string_view container, std::string_view metadata = "name: p") {
  const std::string text = fmt::format(
      "{{kind: Pod, metadata: {{{}}}, spec: {{containers: [{{name: c, image: i, {}}}]}}}}", metadata, container);
  try {
    kube::SpecPool specs;
    kube::Notes notes;
    kube::PodSpec spec = *kube::Pod::decode(doc::parse(text, "pod").root(), specs, notes).spec;
    kube::apply_pod_defaults(spec);
    kube::validate_spec(spec);
    kube::validate_resources(spec);
  } catch (const Error& error) {
    return error.place().field.empty() ? error.what() : error.place().field;
  }
  return "";
}

void check_all_parts_are_defined(const kube::schema::Struct& structure) {
  for (const kube::schema::Member& member : structure.members) {
    if (member.structure == nullptr) continue;
    CAPTURE(std::string(member.name));
    REQUIRE(!member.structure->members.empty());
    check_all_parts_are_defined(*member.structure);
  }
}

}  // namespace

TEST_CASE("the schema defines every kind, and every part that it names") {
  for (const kube::BuiltInKind& kind : kube::built_in_kinds())
    check_all_parts_are_defined(kube::schema::struct_named(kind.name));
}

TEST_CASE("names follow the API server's rules") {
  using enum kube::NameRule;
  CHECK(kube::follows(dns_subdomain, "1a.b-c"));
  CHECK(kube::follows(dns_subdomain, std::string(253, 'a')));
  for (const char* bad : {"", "a..b", "a-.b", "A", "a_b", "a\u00a0"}) CHECK(!kube::follows(dns_subdomain, bad));
  CHECK(kube::follows(dns_label, std::string(63, 'a')));
  CHECK(!kube::follows(dns_label, std::string(64, 'a')));
  CHECK(!kube::follows(dns_label, "a.b"));
  CHECK(!kube::follows(service, "1a"));
  CHECK(kube::follows(label_key, "a.io/B_c"));
  CHECK(!kube::follows(label_key, "A.io/b"));
  CHECK(kube::follows(annotation_key, "A.io/b"));
  CHECK(kube::follows(port, "h2c"));
  for (const char* bad : {"80", "a--b", "sixteen-letters-"}) CHECK(!kube::follows(port, bad));
}

TEST_CASE("a manifest is checked at every depth, and a dumped object only for slips") {
  const char* const misspelt_probe = "livenessProbe: {tcpSocket: {port: 80, hots: a}}";
  CHECK(refused_field(misspelt_probe) == "spec.containers[0].livenessProbe.tcpSocket.hots");
  CHECK(refused_field(misspelt_probe, "name: p, uid: u") == "");
  CHECK(refused_field("newer: 1", "name: p, uid: u") == "");
  CHECK(refused_field("resourcse: {}", "name: p, uid: u") == "spec.containers[0].resourcse");
  CHECK(refused_field("env: [{name: PORT, value: 80}]") == "spec.containers[0].env[0].value");
  CHECK(refused_field("env: [{name: PORT, value: null}], args: null") == "");
}

TEST_CASE("requests must fit their limits") {
  CHECK(refused_field("resources: {requests: {cpu: 1}, limits: {cpu: 1000m}}") == "");
  CHECK(refused_field("resources: {requests: {cpu: 1001m}, limits: {cpu: 1}}") == "spec.containers[0].resources");
  CHECK(refused_field("resources: {requests: {a.io/gpu: 1}}") == "spec.containers[0].resources");
  CHECK(refused_field("resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}") == "spec.containers[0].resources");
}

TEST_CASE("a pod takes a host port once for each protocol") {
  const auto with_second = [](std::string_view more) {
    return refused_field(
        fmt::format("ports: [{{containerPort: 1, hostPort: 9}}, {{containerPort: 2, hostPort: 9{}}}]", more));
  };
  CHECK(with_second("") == "spec.containers[0].ports[1].hostPort");
  CHECK(with_second(", protocol: UDP") == "");
}
