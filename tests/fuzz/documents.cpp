// YAML and JSON: encodings, scalars, aliases, merge keys and streamed lists.
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// Wrapped, so that every value is a document.
void write_wrapped(doc::Writer& out, const doc::Value& value) { out.begin_object().member("value", value).end(); }

std::string json_of(const doc::Value& value) {
  return doc::json_text([&](doc::Writer& out) { out.value(value); });
}

std::size_t longest_key(const doc::Value& value) {
  std::size_t longest = 0;
  for (const doc::Value& child : value.children())
    longest = std::max({longest, child.key().size(), longest_key(child)});
  return longest;
}

void check_written_forms(const doc::Field& field) {
  const std::string json = doc::json_text([&](doc::Writer& out) { write_wrapped(out, field.value()); });
  // Aliases can make megabytes of a few bytes, and wrapping can take a tree past the nesting limit.
  if (json.size() > 4096 || std::ranges::count(json, '[') + std::ranges::count(json, '{') > 150) return;
  Output yaml = Output::to_memory();
  write_wrapped(*doc::yaml_writer(yaml), field.value());
  try {
    const std::string as_json = json_of(doc::parse_json(json, "JSON").root().value());
    const std::string as_yaml = json_of(doc::parse(yaml.take(), "YAML").root().value());
    require(as_json == json, "JSON reads back: " + json);
    // JSON is YAML only while no key is longer than 1,024 characters. An escape takes six for one byte.
    if (longest_key(field.value()) > 1024 / 6 - 2) return;
    require(json_of(doc::parse("--- " + json, "JSON as YAML").root().value()) == as_yaml, "YAML reads back: " + json);
  } catch (const Error& error) {
    require(false, "what was written can be read: " + json + ": " + error.what());
  }
}

}  // namespace

void documents(std::string_view bytes) {
  try {
    doc::read_text_stream(bytes, "input", {check_written_forms, check_written_forms, "managedFields"});
  } catch (const Error& error) {
    require(error.kind() == Error::Kind::bad_input && error.place().file == "input", "a fault names the file");
  }
}

}  // namespace koord::fuzz
