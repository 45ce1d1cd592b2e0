#include "doc/read.hpp"

#include "doc/input.hpp"
#include "doc/json_parser.hpp"
#include "doc/json_stream.hpp"
#include "doc/yaml_stream.hpp"

namespace koord::doc {
namespace {

void read_input(Input input, const Sink& sink) {
  read_json_documents(input, sink);
  read_yaml_documents(input, sink);
}

Document read_one(Input input) {
  const std::string name = input.name();
  Document only;
  const auto keep = [&](const Field& document) {
    if (only.root()) document.fail("a second document, where only one is expected");
    refuse_repeated_keys(document);
    only = Document(document);
  };
  read_input(std::move(input), {.on_document = keep});
  if (!only.root()) throw Error::bad_input("is empty", {.file = name});
  return only;
}

}  // namespace

void read_stream(const std::string& path, const Sink& sink) { read_input(Input::open(path), sink); }

void read_text_stream(std::string_view text, const std::string& name, const Sink& sink) {
  read_input(Input::of_text(text, name), sink);
}

Document read_file(const std::string& path) { return read_one(Input::open(path)); }

Document parse(std::string_view text, const std::string& name) { return read_one(Input::of_text(text, name)); }

Document parse_json(std::string_view text, const std::string& name) {
  std::string padded(text);
  padded.append(Input::padding, ' ');
  JsonParser parser(name, {});
  const Value root = parser.parse({padded.data(), text.size()}, 1);
  const Origin origin{.file = name, .root = &root};
  return Document(Field(origin));
}

void refuse_repeated_keys(const Field& tree) {
  if (tree.value().is_repeated()) tree.fail("the key is repeated, so its earlier value would be lost", "keep only one");
  if (!tree.value().is_container()) return;
  for (const Field child : tree.type() == Type::array ? tree.items() : tree.members()) refuse_repeated_keys(child);
}

}  // namespace koord::doc
