#include "base/table.hpp"
#include "doc/writer.hpp"
#include "health/commands.hpp"
#include "health/monitor.hpp"

namespace koord::health {
namespace {

struct ListOptions {
  std::string config_path;
  std::string format = "text";
};

std::string limit_text(const Settings& settings, std::optional<double> limit) {
  return limit ? (settings.limits.low_is_bad ? "<" : ">") + value_text(*limit, settings.check->unit) : "-";
}

void write_table(Output& out, const Config& config) {
  Table table({"CHECK", "WARNING", "CRITICAL", "CLOSES NODE", "MEASURES"});
  for (const Settings& settings : config) {
    table.add({settings.name, limit_text(settings, settings.limits.warning),
               limit_text(settings, settings.limits.critical), settings.closes_node() ? "yes" : "no",
               std::string(settings.check->summary)});
  }
  table.write(out);
}

void write_json(Output& out, const Config& config) {
  const auto json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("checks").begin_array();
  for (const Settings& settings : config) {
    json->begin_object(true).member("name", settings.name).member("unit", unit_symbol(settings.check->unit));
    if (settings.limits.warning) json->member("warning", *settings.limits.warning);
    if (settings.limits.critical) json->member("critical", *settings.limits.critical);
    json->member("lowIsBad", settings.limits.low_is_bad).member("closesNode", settings.closes_node());
    json->member("summary", settings.check->summary).end();
  }
  json->end().end();
}

}  // namespace

void define_list(cli::Command command) {
  const auto options = std::make_shared<ListOptions>();
  command.option("--config", "FILE", options->config_path, "Show the checks as this config sets them up");
  command.option("-o,--output", "FORMAT", options->format, "The form of the list").one_of({"text", "json"});
  command.action([options] {
    const Config config = load_config(options->config_path, {});
    Output out = Output::to_stdout();
    options->format == "json" ? write_json(out, config) : write_table(out, config);
    out.finish();
    return ExitCode::good;
  });
}

}  // namespace koord::health
