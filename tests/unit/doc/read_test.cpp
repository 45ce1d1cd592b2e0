#include "doc/read.hpp"

#include <doctest/doctest.h>

#include "doc/writer.hpp"

using namespace koord;

namespace {

std::string compact(const doc::Field& field) {
  return doc::json_text([&](doc::Writer& out) { out.value(field.value()); });
}

/// Each item and document as JSON, with its line.
std::string streamed(std::string_view text) {
  std::string seen;
  const auto note = [&](const doc::Field& field) {
    seen += fmt::format("{}:{} ", field.value().line(), compact(field));
  };
  doc::read_text_stream(text, "in", {note, note, ""});
  return seen;
}

std::string as_json(std::string_view text) { return compact(doc::parse(text, "in").root()); }

std::string fault_in(std::string_view text) {
  try {
    streamed(text);
  } catch (const Error& error) {
    return error.place().text();
  }
  return "no fault";
}

}  // namespace

TEST_CASE("YAML scalars resolve as in kubectl") {
  CHECK(as_json("[yes, No, on, y, 'yes', ~, 0644, 0o644, 089, 0x1f, 1_000, '1', 1.5]") ==
        R"([true,false,true,true,"yes",null,420,420,89,31,1000,"1",1.5])");
  CHECK(as_json("a: 1:30\nb: 2025-01-01\non: 1") == R"({"a":"1:30","b":"2025-01-01","true":1})");
}

TEST_CASE("a number keeps its spelling, also through an alias and a copy") {
  const doc::Document parsed = doc::parse("[&mode 0644, 1.10, 1e3, +1, -0, 0x1F, 1_000, 7, '007', *mode]", "in");
  const doc::Document copy(parsed.root());
  std::string spellings;
  for (const doc::Field item : copy.root().items()) spellings += fmt::format("{} ", item.value().spelling());
  CHECK(spellings == "0644 1.10 1e3 +1 -0 0x1F 1_000 7 007 0644 ");
  CHECK(copy.root().items()[0].integer() == 420);
  CHECK(doc::parse_json("1.10", "in").root().value().spelling() == "1.10");
}

TEST_CASE("a stream keeps the last of a repeated key, and a single document refuses it") {
  CHECK(streamed("a: 1\na: 2") == R"(1:{"a":2} )");
  CHECK(streamed(R"({"a": 1, "a": 2})") == R"(1:{"a":2} )");
  for (const char* text : {"b:\n  a: 1\n  a: 2", "b:\n\n  {a: 1, a: 1}", "{\"b\":\n{\"a\": 1,\n\"a\": 2}}"}) {
    CHECK_THROWS_WITH_AS(as_json(text), doctest::Contains("in:3: b.a: the key is repeated"), Error);
  }
}

TEST_CASE("a key that overrides a merged one is not repeated, and the later wins") {
  CHECK(as_json("x: &x {a: 1}\nz:\n  a: 2\n  <<: *x") == R"({"x":{"a":1},"z":{"a":1}})");
  CHECK(as_json("x: &x {a: 1}\nz:\n  <<: *x\n  a: 2") == R"({"x":{"a":1},"z":{"a":2}})");
}

TEST_CASE("lists stream item by item, with lines") {
  CHECK(streamed("{\"items\": [\n{\"a\": 1},\n{\"b\": 2}\n], \"kind\": \"List\"}\n{\"c\": 3}") ==
        R"(2:{"a":1} 3:{"b":2} 1:{"items":[],"kind":"List"} 5:{"c":3} )");
  CHECK(streamed("items:\n- a: 1\n- b: 2\nkind: List\n---\n# nothing\n---\nc: 3\n") ==
        R"(2:{"a":1} 3:{"b":2} 1:{"items":[],"kind":"List"} 8:{"c":3} )");
}

TEST_CASE("encodings and line ends make no difference") {
  using namespace std::string_view_literals;
  CHECK(as_json("\xef\xbb\xbf{\"a\": 1}\r\n") == R"({"a":1})");
  CHECK(as_json("\xff\xfe\x61\0:\0 \0\x31\0\r\0\n\0"sv) == R"({"a":1})");
  CHECK(as_json("{a: 1}") == R"({"a":1})");
}

TEST_CASE("UTF-16 keeps a character that takes two units, and is refused if cut between them") {
  using namespace std::string_view_literals;
  const std::string_view text = "\xfe\xff\0a\0:\0 \xd8\x3d\xde\x00"sv;
  CHECK(as_json(text) == "{\"a\":\"\U0001f600\"}");
  CHECK(fault_in(text.substr(0, text.size() - 1)) == "in");
  CHECK(fault_in(text.substr(0, text.size() - 2)) == "in");
}

TEST_CASE("a colon inside brackets is read as kubectl reads it, wherever the text is cut into pieces") {
  CHECK(as_json("[a:, b:]") == R"(["a:","b:"])");
  CHECK(as_json("--- {\"a\":[1], b: 'c:,', d: \"e:\ufdd0\"}") == "{\"a\":[1],\"b\":\"c:,\",\"d\":\"e:\ufdd0\"}");
  for (std::size_t length = 4080; length < 4100; ++length) {
    const std::string word(length, 'x');
    CHECK(as_json("[" + word + ":, b]") == "[\"" + word + ":\",\"b\"]");
    CHECK(streamed("# " + word + "\n\ufeffa: 1") == R"(2:{"a":1} )");
  }
}

TEST_CASE("the first key decides between JSON and YAML") {
  CHECK(as_json("[{a: b}]") == R"([{"a":"b"}])");
  CHECK(fault_in(R"({"a": b})") == "in:1");
  CHECK(streamed("{\"a\": 1}\n---\n{\"a\": b}") == R"(1:{"a":1} 3:{"a":"b"} )");
}

TEST_CASE("aliases are counted over all the streams that share a count") {
  std::string text = "a0: &a0 [1, 1]\n";
  for (int level = 1; level < 17; ++level) text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  doc::AliasCount aliases;
  const doc::Sink sink{.on_document = [](const doc::Field&) {}, .aliases = &aliases};
  doc::read_text_stream(text, "first", sink);
  CHECK_THROWS_WITH_AS(doc::read_text_stream(text, "second", sink), doctest::Contains("aliases"), Error);
}

TEST_CASE("a syntax fault names its line") {
  CHECK(fault_in("a: 1\nb: [1,\nc: 2\nd: }") == "in:4");
  CHECK(fault_in("{\"items\": [\n{\"a\": 1},\n{\"b\": tru}]}") == "in:3");
  CHECK(fault_in("{\"items\": [\n{\"a\": 1},\n{\"b\": 2") == "in:3");
}

TEST_CASE("nesting and alias expansion are bounded") {
  CHECK(fault_in("a: " + std::string(1000, '[') + std::string(1000, ']')) == "in:1");
  std::string bomb = "a0: &a0 [1, 1]\n";
  for (int level = 1; level < 40; ++level) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  CHECK(fault_in(bomb) != "no fault");
}

TEST_CASE("a wrong type names the file, line, object and field") {
  const doc::Document pod = doc::parse("kind: Pod\nmetadata: {name: a, namespace: b}\nspec:\n  c:\n  - d: x", "in");
  try {
    pod.root()["spec"]["c"].items()[0]["d"].integer();
    FAIL("accepted");
  } catch (const Error& error) {
    CHECK(error.place().text() == "in:5: Pod b/a: spec.c[0].d");
  }
}

TEST_CASE("written YAML reads back the same") {
  const std::string json = R"({"a":["yes","1","",null,{},[],"x: y","line\nbreak",1.5],"on":{"b":[{"c":true}]}})";
  Output out = Output::to_memory();
  doc::yaml_writer(out)->value(doc::parse(json, "in").root().value());
  CHECK(as_json(out.take()) == json);
}
