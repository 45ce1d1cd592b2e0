#include "kube/write/snapshot_trimmer.hpp"

#include <doctest/doctest.h>

#include "doc/read.hpp"

using namespace koord;

namespace {

std::string trimmed_json(std::string_view kind, std::string_view yaml) {
  const doc::Document object = doc::parse(yaml, "object");
  return doc::json_text(
      [&](doc::Writer& out) { kube::SnapshotTrimmer(out, kind, {"mine/"}).value(object.root().value()); });
}

}  // namespace

TEST_CASE("the trimmer keeps listed fields at any depth, and whole values below them") {
  CHECK(trimmed_json("Reservation", R"(
kind: Reservation
status: {conditions: [{type: a}]}
spec:
  allocateOnce: false
  template:
    kind: Pod
    spec:
      nodeSelector: {env: null}
      containers: [{env: [{name: a}], name: main, resources: {limits: {cpu: 1.5}}}, {args: [[a]]}]
)") == R"({"kind":"Reservation","status":{},"spec":{"allocateOnce":false,"template":{"spec":)"
       R"({"nodeSelector":{"env":null},"containers":[{"name":"main","resources":{"limits":{"cpu":1.5}}},{}]}}}})");
}

TEST_CASE("the trimmer writes annotations only if it keeps one") {
  CHECK(trimmed_json("Pod", "metadata: {annotations: {a: b, mine/a: c, koordinator.sh/a: d}, name: p}") ==
        R"({"metadata":{"annotations":{"mine/a":"c","koordinator.sh/a":"d"},"name":"p"}})");
  for (const char* annotations : {"{a: b}", "{}", "null", "text", "[{mine/a: b}]"}) {
    CHECK(trimmed_json("Pod", fmt::format("metadata: {{annotations: {}, name: p}}", annotations)) ==
          R"({"metadata":{"name":"p"}})");
  }
}

TEST_CASE("of a kind that it does not know, the trimmer keeps the metadata") {
  CHECK(trimmed_json("Secret", "apiVersion: v1\nmetadata: {name: s}\ndata: {a: b}\nspec: {a: b}") ==
        R"({"apiVersion":"v1","metadata":{"name":"s"}})");
}
