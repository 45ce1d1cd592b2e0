#include "net/snapshot.hpp"

#include <algorithm>
#include <ctime>

#include "base/output.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/read.hpp"
#include "kube/write/snapshot_trimmer.hpp"
#include "net/cluster_watch.hpp"

namespace koord::net {
namespace {

using kube::SnapshotKind;

std::vector<std::string> skipped_resources(const std::vector<std::string>& lists) {
  std::vector<std::string_view> known;
  for (const SnapshotKind& kind : kube::listed_snapshot_kinds()) {
    if (known.empty() || known.back() != kind.resource) known.push_back(kind.resource);
  }
  std::vector<std::string> skipped;
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ",")) {
      if (std::ranges::count(known, word) == 0) {
        const std::string hint = did_you_mean(word, known);
        throw Error::bad_input(fmt::format("--skip: a snapshot has no \"{}\"", word), {},
                               hint.empty() ? "it has " + join(known, ", ") : hint);
      }
      skipped.emplace_back(word);
    }
  }
  return skipped;
}

/// As "v1.33.4-eks-5e0fdde". A proxy may keep it from us, and the nodes then tell the release.
std::string server_version(ApiClient& api) {
  try {
    return std::string(api.get("/version").root()["gitVersion"].value().text());
  } catch (const ApiError& error) {
    if (error.status() != 403 && error.status() != 404) throw;
    return {};
  }
}

void count_object(std::string_view resource, SnapshotSummary& summary) {
  auto count = std::ranges::find(summary.counts, resource, &SnapshotSummary::Count::resource);
  if (count == summary.counts.end()) count = summary.counts.insert(count, {resource, 0});
  ++count->objects;
}

void write_objects_of(const SnapshotKind& kind, KindLister& lister, const SnapshotOptions& options, doc::Writer& out,
                      SnapshotSummary& summary) {
  kube::SnapshotTrimmer trimmer(out, kind.name, options.annotation_prefixes);
  lister.list(kind, [&](const kube::Object& object) {
    trimmer.write_object(object.api_version, object.field);
    count_object(kind.resource, summary);
  });
}

void write_history(const kube::History& history, doc::Writer& out, SnapshotSummary& summary) {
  history.for_each_object([&](const std::string& json, std::uint32_t /*line*/) {
    const doc::Document object = doc::parse_json(json, "a recorded object");
    out.begin_object(true);
    for (const doc::Value& member : object.root().value().children()) out.member(member.key(), member);
    out.end();
    const std::string_view kind = object.root()["kind"].string();
    count_object(std::ranges::find(kube::listed_snapshot_kinds(), kind, &SnapshotKind::name)->resource, summary);
  });
}

}  // namespace

SnapshotSummary take_snapshot(const SnapshotOptions& options) {
  SnapshotSummary summary{.skipped = skipped_resources(options.skip)};
  ApiClient api = options.kube.api();
  summary.server = api.url();
  Output file = Output::to_file(options.output_file);
  KindLister lister(api, static_cast<int>(options.page_size));
  const std::string version = server_version(api);
  std::optional<WatchedCluster> watched;
  if (options.watch > Duration::zero()) watched = watch_cluster(options, lister, summary.skipped);

  const std::unique_ptr<doc::Writer> out = doc::json_writer(file);
  out->begin_object().member("apiVersion", doc::api_version).member("kind", "List");
  out->member("takenAt", timestamp_text(watched ? watched->start : std::time(nullptr)));
  if (watched) out->member("watchedUntil", timestamp_text(watched->end));
  out->array_member("skipped", summary.skipped);
  if (!version.empty()) out->member("serverVersion", version);
  out->key("items").begin_array();
  // If a list fails from here on, whoever reads our pipe gets broken JSON, and not an empty cluster.
  file.flush();
  if (watched) {
    write_history(watched->history, *out, summary);
    summary.failure = watched->failure;
    summary.gaps = watched->gaps;
  } else {
    for (const SnapshotKind& kind : kube::listed_snapshot_kinds()) {
      if (std::ranges::count(summary.skipped, kind.resource) == 0)
        write_objects_of(kind, lister, options, *out, summary);
    }
  }
  out->end().end();
  file.finish();
  return summary;
}

}  // namespace koord::net
