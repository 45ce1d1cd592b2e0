#pragma once

#include <functional>
#include <string>
#include <vector>

#include "doc/field.hpp"

/// JSON and YAML, in UTF-8, or in UTF-16 with a byte order mark. A document whose first key is in double quotes after
/// a brace is JSON. Faults are bad-input Errors with file and line, which quote no value.
namespace koord::doc {

/// What YAML aliases have added to an input so far. Its limit is in limits.hpp.
struct AliasCount {
  std::size_t written_values = 0;
  std::size_t aliased_values = 0;
  std::size_t anchors = 0;
};

/// Gets each tree as it is read. The Field is valid only during the call: make a Document to keep it.
struct Sink {
  /// Called for each document that is not empty.
  std::function<void(const Field&)> on_document;
  /// If set, the items of a top-level `items` array come here one by one, so that a list of any size streams. The
  /// document follows them, with its `items` empty.
  std::function<void(const Field&)> on_item;
  /// Members with this key may be left out unread.
  std::string_view unwanted_key;
  /// If set, a long list is read on all cores. This may then see an item first, on any thread, and what it returns
  /// comes to `on_item` in the item's origin. What it throws is ignored.
  std::function<std::unique_ptr<Prepared>(const Field&)> prepare_item;
  /// If set, gets the members that come before a streamed `items`, ahead of its first item.
  std::function<void(const Field&)> on_list_start;
  /// Set it to count aliases over several streams. Otherwise each stream has a count of its own.
  AliasCount* aliases = nullptr;
};

/// "-" is standard input.
void read_stream(const std::string& path, const Sink& sink);
void read_text_stream(std::string_view text, const std::string& name, const Sink& sink);

/// Exactly one document, in which no key is repeated. `name` stands for the file in messages.
Document read_file(const std::string& path);
Document parse(std::string_view text, const std::string& name);
/// Refuses what is YAML but not JSON, as for JSON inside an annotation or an HTTP reply.
Document parse_json(std::string_view text, const std::string& name);

/// Throws for the first key that is written twice in one object. The streams, like kubectl, keep its last value.
void refuse_repeated_keys(const Field& tree);

/// What `-f` means: a directory stands for the .json, .yaml and .yml files under it, sorted, without hidden ones.
/// Links are followed. A directory that is not rendered, or has a manifest that is packed, is bad input.
std::vector<std::string> expand_paths(const std::vector<std::string>& paths);

}  // namespace koord::doc
