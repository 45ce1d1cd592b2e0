// The readers that cut a long list into batches for several threads, against those that read it in one go.
#include <fmt/core.h>

#include "doc/batches.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// The bytes stand between two items that `padding` makes long, and that have as many lines whatever its length.
std::string list_around(std::string_view bytes, std::size_t padding) {
  const std::string blanks(padding, ' ');
  if (bytes.starts_with('{')) return fmt::format(R"({{"items": [{{{0}}}, {1}, {{{0}}}, {{}}, {{}}]}})", blanks, bytes);
  const std::string_view indent = bytes.substr(0, bytes.find_first_not_of(' '));
  return fmt::format("items:\n{2}- first #{0}\n{1}\n{2}- long #{0}\n{2}- next\n{2}- last\nkind: List\n", blanks, bytes,
                     indent);
}

/// Each item and document with its line, or nothing if the text is refused.
std::optional<std::string> all_that_is_read(const std::string& text, bool in_batches) try {
  Output out = Output::to_memory();
  const auto note = [&](const doc::Field& field) {
    out.print("\n{}: ", field.value().line());
    doc::compact_json_writer(out)->value(field.value());
  };
  doc::Sink sink{.on_document = note, .on_item = note, .unwanted_key = "managedFields", .on_list_start = note};
  if (in_batches) sink.prepare_item = [](const doc::Field&) { return nullptr; };
  doc::read_text_stream(text, "input", sink);
  return out.take();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

void long_lists(std::string_view bytes) {
  // The first batch ends at the first item past the middle of the bytes. The second has the rest of them.
  const std::size_t padding = doc::Batch::usual_bytes - std::min(bytes.size() / 2, doc::Batch::usual_bytes);
  const std::optional<std::string> in_batches = all_that_is_read(list_around(bytes, padding), true);
  const std::optional<std::string> in_one_go = all_that_is_read(list_around(bytes, 1), false);
  // A quote or a bracket that is left open takes the padding into a value.
  if (in_batches != in_one_go) {
    require(in_batches == all_that_is_read(list_around(bytes, padding), false), "batches change nothing");
  }
}

}  // namespace koord::fuzz
