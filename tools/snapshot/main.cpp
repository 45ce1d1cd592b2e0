// koordctl simulate snapshot: a live cluster as one file that `simulate` reads.

#include <algorithm>
#include <ctime>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "common/kube_options.hpp"
#include "net/url.hpp"
#include "snapshot/kinds.hpp"
#include "snapshot/trimmer.hpp"

namespace koord::snapshot {
namespace {

struct Options {
  net::KubeOptions kube;
  std::string output_file = "-";
  std::vector<std::string> skip;
  std::vector<std::string> annotations;
  std::int64_t chunk_size = 500;
};

std::vector<std::string_view> skipped_resources(const Options& options) {
  std::vector<std::string_view> known, skipped;
  for (const Kind& kind : kinds()) known.push_back(kind.resource);
  for (const std::string& list : options.skip) {
    for (const std::string_view word : split(list, ",")) {
      skipped.push_back(word);
      if (std::ranges::count(known, word) > 0) continue;
      const std::string hint = did_you_mean(word, known);
      throw Error::bad_input(fmt::format("--skip: a snapshot has no \"{}\"", word), {},
                             hint.empty() ? "it has " + join(known, ", ") : hint);
    }
  }
  return skipped;
}

/// Ours first. Another is better than none: `simulate` can then say what it does not model.
std::vector<std::string> served_versions(const Kind& kind, const doc::Field& groups) {
  if (kind.group.empty()) return {std::string(kind.version)};
  std::vector<std::string> versions;
  for (const doc::Field group : groups.items()) {
    if (group["name"].string() != kind.group) continue;
    for (const doc::Field served : group["versions"].items()) {
      const bool is_ours = served["version"].string() == kind.version;
      versions.insert(is_ours ? versions.begin() : versions.end(), served["groupVersion"].text());
    }
  }
  return versions;
}

std::string path_of(const Kind& kind, const std::string& api_version) {
  const std::string path = fmt::format("/{}/{}/{}", kind.group.empty() ? "api" : "apis", api_version, kind.resource);
  return kind.field_selector.empty() ? path : path + "?fieldSelector=" + net::url_escaped(kind.field_selector);
}

/// Returns how many objects there were.
std::size_t write_kind(doc::Writer& out, net::ApiClient& api, const Kind& kind, const doc::Field& groups,
                       const Options& options) {
  const Trimmer trimmer(options.annotations);
  std::size_t count = 0;
  for (const std::string& version : served_versions(kind, groups)) {
    const auto write_item = [&](const doc::Field& item) {
      out.begin_object(true).member("apiVersion", version).member("kind", kind.name);
      trimmer.write_members(out, item.value(), *kind.wanted);
      out.end();
      ++count;
    };
    try {
      api.list(path_of(kind, version), write_item, static_cast<int>(options.chunk_size));
      break;
    } catch (const net::ApiError& error) {
      if (error.status() == 403) {
        throw Error::could_not_run(error.message(),
                                   fmt::format("get the right to list them, or go without: --skip {}", kind.resource));
      }
      // A group may be served without this one of its kinds.
      if (error.status() != 404 || kind.group.empty() || count > 0) throw;
    }
  }
  return count;
}

ExitCode take_snapshot(const Options& options) {
  const std::vector<std::string_view> skipped = skipped_resources(options);
  net::ApiClient api = options.kube.api();
  Output file = Output::to_file(options.output_file);
  const doc::Document discovery = api.get("/apis");
  if (discovery.root()["kind"].string("") != "APIGroupList") {
    throw Error::could_not_run(api.url() + " is not a Kubernetes API server");
  }
  const std::unique_ptr<doc::Writer> out = doc::json_writer(file);
  out->begin_object().member("apiVersion", doc::api_version).member("kind", "List");
  out->member("takenAt", timestamp_text(std::time(nullptr))).array_member("skipped", skipped);
  out->key("items").begin_array();
  // If a list fails from here on, whoever reads our pipe gets broken JSON, and not an empty cluster.
  file.flush();
  std::vector<std::string> counts;
  for (const Kind& kind : kinds()) {
    if (std::ranges::count(skipped, kind.resource) > 0) continue;
    if (const std::size_t count = write_kind(*out, api, kind, discovery.root()["groups"], options); count > 0) {
      counts.push_back(fmt::format("{} {}", kind.resource, count));
    }
  }
  out->end().end();
  file.finish();
  log::info("read from {}: {}", api.url(), counts.empty() ? "nothing" : join(counts, ", "));
  if (!skipped.empty()) log::warning("skipped {}: verdicts that depend on them will be wrong", join(skipped, ", "));
  return ExitCode::good;
}

}  // namespace
}  // namespace koord::snapshot

int main(int argc, char** argv) {
  using namespace koord;
  snapshot::Options options;
  options.kube.timeout = std::chrono::minutes(1);
  const auto define = [&](cli::Command command) {
    options.kube.add_cluster_flags(command);
    command.option("--output-file", "FILE", options.output_file, "Write here, whole or not at all");
    command.option("--skip", "RESOURCE,...", options.skip, "Leave out what you may not list, such as resourcequotas");
    command.option("--keep-annotation", "PREFIX", options.annotations, "Also keep these, for your own plugins");
    command.option("--chunk-size", "N", options.chunk_size, "Objects in each request").between(1, 100000);
    command.footer("Example:\n  koordctl simulate snapshot | koordctl simulate -f - -f release.yaml");
    command.action([&] { return snapshot::take_snapshot(options); });
  };
  return cli::run(argc, argv, "koordctl simulate snapshot", "Read a live cluster into one file for simulate", define);
}
