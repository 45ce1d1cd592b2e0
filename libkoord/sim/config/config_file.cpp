#include "sim/config/config_file.hpp"

#include <algorithm>

#include "doc/read.hpp"

namespace koord::sim {
namespace {

bool holds_a_config(const doc::Document& document) {
  constexpr std::string_view wanted = "KubeSchedulerConfiguration";
  const doc::Value& root = document.root().value();
  const doc::Value *kind = root.find("kind"), *data = root.find("data");
  if (kind == nullptr || kind->text() != "ConfigMap") return kind != nullptr && kind->text() == wanted;
  return data != nullptr && std::ranges::any_of(data->children(), [&](const doc::Value& entry) {
           return entry.text().find(wanted) != std::string_view::npos;
         });
}

}  // namespace

doc::Document read_config_file(const std::string& path) {
  std::vector<doc::Document> documents;
  doc::read_stream(path, {.on_document = [&](const doc::Field& document) { documents.emplace_back(document); }});
  if (documents.empty()) throw Error::bad_input("is empty", {.file = path});
  if (documents.size() > 1) std::erase_if(documents, std::not_fn(holds_a_config));
  if (documents.empty()) throw Error::bad_input("holds no KubeSchedulerConfiguration", {.file = path});
  if (documents.size() > 1) {
    documents[1].root().fail("a second configuration, where only one is expected", "give only the one that is in use");
  }
  doc::refuse_repeated_keys(documents.front().root());
  return documents.front();
}

}  // namespace koord::sim
