// The format is that of simulator/recorder/recorder.go in kubernetes-sigs/kube-scheduler-simulator.
#include "kube/history/recorder_file.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/history/history.hpp"

namespace koord::kube {
namespace {

Object object_in(const doc::Field& resource) {
  return {resource["apiVersion"].string(), resource["kind"].string(), resource};
}

/// The object has been written out and read again, so its own lines mean nothing.
void pass_on(const std::string& json, const std::string& name, std::uint32_t line, const ObjectSink& sink) {
  const doc::Document document = doc::parse_json(json, name);
  doc::Value root = document.root().value();
  root.set_line(line);
  const doc::Origin origin{.file = name, .root = &root};
  try {
    sink(object_in(doc::Field(origin)));
  } catch (const Error& error) {
    Place place = error.place();
    place.line = line;
    throw Error(error.kind(), error.message(), place, error.hint()).with_code(error.code());
  }
}

}  // namespace

bool is_recorder_file(std::string_view text) {
  const std::string_view rest = trim(text), first_line = rest.substr(0, rest.find('\n'));
  return first_line.starts_with('{') && first_line.find("\"event\"") != std::string_view::npos &&
         first_line.find("\"resource\"") != std::string_view::npos &&
         first_line.find("\"items\"") > first_line.find("\"event\"");
}

void read_recorder_file(std::string_view text, const std::string& name, const ObjectSink& sink) {
  // Each kind has a thread of its own, so the lines are not quite in order.
  constexpr std::int64_t tolerated_disorder = 60;
  std::optional<History> history;
  std::int64_t latest = 0;
  const auto take_record = [&](const doc::Field& record) {
    const std::int64_t time = record["time"].timestamp();
    if (time < 0) record["time"].fail("is before 1970");
    if (time + tolerated_disorder < latest)
      record["time"].fail("is over a minute before that of an earlier line", "give one recording at a time");
    latest = std::max(latest, time);
    if (!history) history.emplace(time);
    const bool is_deletion = record["event"].choice({"Add", "Update", "Delete"}) == 2;
    if (is_deletion) {
      history->note_deletion(latest, object_in(record["resource"]));
    } else {
      history->note_object(latest, object_in(record["resource"]));
    }
  };
  doc::read_text_stream(text, name, {.on_document = take_record, .unwanted_key = "managedFields"});
  if (!history) throw Error::bad_input("is empty", {.file = name});
  history->for_each_object([&](const std::string& json, std::uint32_t line) { pass_on(json, name, line, sink); });
}

}  // namespace koord::kube
