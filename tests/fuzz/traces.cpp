// What `simulate replay` takes, from the bytes to the answer: tables of tasks, recordings, and objects with times.
#include <fmt/core.h>

#include "base/text.hpp"
#include "host/root.hpp"
#include "kube/history/history.hpp"
#include "net/api_reply.hpp"
#include "sim/commands/replay.hpp"
#include "simulate_input.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// As `snapshot --watch` sums up the events of a watch, if they come ten seconds apart.
std::string recording_of(const std::string& events) {
  std::int64_t time = 1'767'600'000;
  kube::History history(time);
  std::string version;
  const auto note = [&](net::Change change, const doc::Field& field) {
    const kube::Object object{"v1", field["kind"].string(), field};
    history.note_object(time, object);
    if (change == net::Change::deleted) history.note_deletion(time, object);
    time += 10;
  };
  net::decode_watch_reply(events, net::Url::parse("https://example.com").value(), version, note);

  std::vector<std::string> items;
  must_succeed("what was noted can be summed up",
               [&] { history.for_each_object([&](const std::string& json, auto) { items.push_back(json); }); });
  return fmt::format(R"({{"apiVersion": "v1", "kind": "List", "items": [{}]}})", join(items, ",\n"));
}

}  // namespace

void traces(std::string_view bytes) {
  const std::vector<NamedText> texts = simulate_texts_in(bytes, {"trace", "watch"});
  if (texts.empty()) return;
  const ScratchFiles files(texts);
  may_refuse([&] {
    if (const Expected<std::string> events = host::read_file(files.path("watch")))
      files.save("trace", recording_of(*events));
    const sim::Trace trace = sim::Trace::read(files.path_if_saved("trace"));
    is_answered(files, [&](const sim::CommonOptions& common) { return sim::replay(common, trace); });
  });
}

}  // namespace koord::fuzz
