#include <algorithm>
#include <ctime>
#include <map>

#include "base/table.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "common/kube_options.hpp"
#include "doc/writer.hpp"
#include "health/commands.hpp"
#include "health/node_condition.hpp"
#include "kube/read/objects.hpp"
#include "net/url.hpp"

namespace koord::health {
namespace {

struct FleetOptions {
  net::KubeOptions kube;
  std::vector<std::string> files;
  std::string selector;
  Duration silent_after = std::chrono::minutes(30);
  std::string format = "text";
  std::string fail_on = "critical";
  bool all = false;
};

/// Worst first.
enum class Standing { critical, silent, unknown, warning, ok };
constexpr const char* standing_names[] = {"critical", "silent", "unknown", "warning", "ok"};
const char* name_of(Standing standing) { return standing_names[static_cast<int>(standing)]; }

struct Row {
  Standing standing = Standing::silent;
  std::string node;
  std::optional<NodeCondition> condition;
  bool tainted = false;

  std::string message() const {
    if (!condition) return "has never reported";
    return standing == Standing::silent ? "last said: " + condition->message : condition->message;
  }
};

struct Fleet {
  std::int64_t now = std::time(nullptr);
  std::vector<Row> shown;
  std::map<Standing, std::size_t> counts;
};

Row row_for(const doc::Field& node, std::int64_t silent_before) {
  constexpr Standing by_status[] = {Standing::ok, Standing::ok, Standing::warning, Standing::unknown,
                                    Standing::critical};
  Row row{.node = std::string(node["metadata"]["name"].string()),
          .condition = NodeCondition::find_in(node),
          .tainted = has_health_taint(node)};
  if (row.condition && row.condition->heartbeat >= silent_before)
    row.standing = by_status[static_cast<int>(row.condition->status)];
  return row;
}

Fleet read_fleet(const FleetOptions& options) {
  if (options.silent_after <= Duration::zero()) throw Error::bad_input("--silent-after must be more than 0");
  Fleet fleet;
  const auto add = [&](const doc::Field& node) {
    Row row = row_for(node, fleet.now - std::chrono::ceil<std::chrono::seconds>(options.silent_after).count());
    ++fleet.counts[row.standing];
    // A taint on a healthy node was left behind, and keeps pods away.
    if (options.all || row.standing != Standing::ok || row.tainted) fleet.shown.push_back(std::move(row));
  };
  if (options.files.empty()) {
    const std::string query = options.selector.empty() ? "" : "?labelSelector=" + net::url_escaped(options.selector);
    options.kube.api().list("/api/v1/nodes" + query, add);
  } else {
    kube::read_objects(options.files, [&](const kube::Object& object) {
      if (object.kind == "Node" && object.group().empty()) add(object.field);
    });
  }
  if (fleet.counts.empty()) throw Error::could_not_run("found no nodes");
  std::ranges::sort(fleet.shown, {}, [](const Row& row) { return std::tie(row.standing, row.node); });
  return fleet;
}

std::string age_text(std::int64_t seconds) {
  for (const auto& [span, symbol] : {std::pair{86400, 'd'}, {3600, 'h'}, {60, 'm'}}) {
    if (seconds >= 2 * span) return fmt::format("{}{} ago", seconds / span, symbol);
  }
  return fmt::format("{}s ago", std::max<std::int64_t>(seconds, 0));
}

void write_table(Output& out, const Fleet& fleet) {
  Table table({"NODE", "STATUS", "HEARD", "TAINTED", "MESSAGE"});
  for (const Row& row : fleet.shown) {
    const Colour colour = row.standing == Standing::ok       ? Colour::green
                          : row.standing <= Standing::silent ? Colour::red
                                                             : Colour::yellow;
    table.add({row.node,
               {name_of(row.standing), colour},
               row.condition ? age_text(fleet.now - row.condition->heartbeat) : "never",
               row.tainted ? "yes" : "no",
               row.message()});
  }
  if (!fleet.shown.empty()) {
    table.write(out);
    out.write('\n');
  }
  std::size_t nodes = 0;
  std::vector<std::string> parts;
  for (const auto& [standing, count] : fleet.counts) {
    nodes += count;
    parts.push_back(fmt::format("{} {}", count, name_of(standing)));
  }
  out.print("{}: {}\n", counted(nodes, "node"), join(parts, ", "));
}

void write_json(Output& out, const Fleet& fleet) {
  const auto json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("status", name_of(fleet.counts.begin()->first));
  json->key("counts").begin_object(true);
  for (const auto& [standing, count] : fleet.counts) json->member(name_of(standing), count);
  json->end().key("nodes").begin_array();
  for (const Row& row : fleet.shown) {
    json->begin_object(true).member("name", row.node).member("status", name_of(row.standing));
    if (row.condition) json->member("lastHeartbeatTime", timestamp_text(row.condition->heartbeat));
    json->member("tainted", row.tainted).member("message", row.message()).end();
  }
  json->end().end();
}

ExitCode exit_code_for(const FleetOptions& options, const Fleet& fleet) {
  const Standing worst = fleet.counts.begin()->first;
  if (worst <= Standing::silent || (options.fail_on == "warning" && fleet.counts.contains(Standing::warning))) {
    return ExitCode::bad_verdict;
  }
  return worst == Standing::unknown ? ExitCode::could_not_run : ExitCode::good;
}

}  // namespace

void define_fleet(cli::Command command) {
  const auto options = std::make_shared<FleetOptions>();
  const cli::Option files =
      command.option("-f,--file", "PATH", options->files, "Read the Nodes from here, not from the API server");
  command.option("-l,--selector", "LABELS", options->selector, "Only the nodes with these labels").excludes(files);
  command.option("--silent-after", "DURATION", options->silent_after, "A node not heard from for this long is silent");
  command.flag("--all", options->all, "List the healthy nodes too");
  command.option("--fail-on", "STATUS", options->fail_on, "The status that gives exit code 1")
      .one_of({"warning", "critical"});
  command.option("-o,--output", "FORMAT", options->format, "The form of the list").one_of({"text", "json"});
  options->kube.add_cluster_flags(command);
  command.action([options] {
    const Fleet fleet = read_fleet(*options);
    Output out = Output::to_stdout();
    options->format == "json" ? write_json(out, fleet) : write_table(out, fleet);
    out.finish();
    return exit_code_for(*options, fleet);
  });
}

}  // namespace koord::health
