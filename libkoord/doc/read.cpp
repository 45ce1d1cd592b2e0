#include "doc/read.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "doc/input.hpp"
#include "doc/json_parser.hpp"
#include "doc/json_stream.hpp"
#include "doc/yaml_stream.hpp"

namespace koord::doc {
namespace {

void read_input(Input input, const Sink& sink) {
  const std::optional<Error> json_fault = read_json_documents(input, sink);
  if (!json_fault) return read_yaml_documents(input, sink);

  // What starts with a brace and is not JSON may be flow-style YAML. If it is neither, JSON was more likely meant.
  bool is_yaml = false;
  Sink watched = sink;
  const auto watch = [&](const std::function<void(const Field&)>& callback) {
    return [&](const Field& field) {
      is_yaml = true;
      callback(field);
    };
  };
  watched.on_document = watch(sink.on_document);
  if (sink.on_item) watched.on_item = watch(sink.on_item);
  try {
    read_yaml_documents(input, watched);
  } catch (const Error&) {
    if (is_yaml) throw;
    throw Error(*json_fault);
  }
}

Document read_one(Input input) {
  const std::string name = input.name();
  Document only;
  read_input(std::move(input), {.on_document = [&](const Field& document) {
               if (only.root()) document.fail("a second document, where only one is expected");
               only = Document(document);
             }});
  if (!only.root()) throw Error::bad_input("is empty", {.file = name});
  return only;
}

bool is_manifest(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension == ".json" || extension == ".yaml" || extension == ".yml";
}

std::vector<std::string> manifests_under(const std::string& directory) {
  std::vector<std::string> files;
  try {
    for (std::filesystem::recursive_directory_iterator entry(directory), end; entry != end; ++entry) {
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (is_manifest(entry->path()) && !entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error::bad_input("cannot read: " + error.code().message(),
                           {.file = error.path1().empty() ? directory : error.path1().native()});
  }
  if (files.empty()) throw Error::bad_input("holds no .json, .yaml or .yml file", {.file = directory});
  std::sort(files.begin(), files.end());
  return files;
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

std::vector<std::string> expand_paths(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code unreadable;  // reported when the path is opened
    if (path == "-" || !std::filesystem::is_directory(path, unreadable)) {
      files.push_back(path);
      continue;
    }
    for (std::string& file : manifests_under(path)) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace koord::doc
