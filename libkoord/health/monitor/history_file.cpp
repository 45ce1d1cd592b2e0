#include "health/monitor/history_file.hpp"

#include "base/file_stamp.hpp"
#include "base/log.hpp"
#include "doc/read.hpp"
#include "health/monitor/state_format.hpp"
#include "host/root.hpp"

namespace koord::health {
namespace {

std::string history_path(const std::string& state_path) { return state_path + ".history"; }

}  // namespace

std::vector<StatusChange> read_history(const std::string& state_path) {
  const std::string path = history_path(state_path);
  const FileStamp stamp = FileStamp::of(path);
  if (!stamp.exists()) return {};
  const Expected<std::string> text = host::read_file(path);
  if (!text) throw Error::could_not_run(text.error().text());

  bool is_history = stamp.kind == FileStamp::Kind::file && looks_like_damaged(*text, history_kind);
  try {
    const doc::Document document = doc::parse_json(*text, path);
    is_history = is_document_of(document.root(), history_kind);
    if (is_history) return decode_history(document.root());
  } catch (const Error& error) {
    if (is_history) log::warning("the history is damaged, and starts anew: {}", error.what());
  }
  if (!is_history) throw Error::bad_input("this is not a history of this release, so it is left alone", {.file = path});
  return {};
}

void append_to_history(const std::string& state_path, const std::vector<StatusChange>& changes) {
  std::vector<StatusChange> history = read_history(state_path);
  add_to_history(history, changes);
  Output out = Output::to_private_file(history_path(state_path));
  encode_history(*doc::compact_json_writer(out), history);
  out.write('\n');
  out.finish();
}

}  // namespace koord::health
