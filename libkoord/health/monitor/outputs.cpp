#include "health/monitor/outputs.hpp"

#include "base/file_guard.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "health/reports/change_list.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

void write_whole_report(Output out, std::string_view format, const Report& report, bool json_on_one_line) {
  if (format == "text") write_table(out, report);
  if (format == "json") write_json(out, report, json_on_one_line);
  if (format == "nagios") write_nagios(out, report);
  if (format == "npd") write_npd(out, report);
  if (format == "prometheus") write_prometheus(out, report);
  out.finish();
}

}  // namespace

void declare_output(const std::string& path) {
  try {
    file_guard::add_output(path);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) throw;
  }
}

Outputs::Outputs(OutputOptions options, bool is_watching) : options_(std::move(options)), is_watching_(is_watching) {
  // A file, or a monitoring system, that heard nothing would take the node for gone or go on with an old verdict.
  if (options_.on_change && (options_.writes_to_file() || !is_one_of(options_.format, {"text", "json"}))) {
    throw Error::bad_input("--on-change prints text or json to standard output", {},
                           "for a whole report beside that, add --also FORMAT=FILE");
  }
  if (options_.writes_to_file()) {
    declare_output(options_.file);
  } else if (!options_.also.empty()) {
    declare_output("-");
  }
  for (const std::string& word : options_.also) {
    extra_files_.push_back(parse_extra_file(word));
    declare_output(extra_files_.back().path);
  }
}

Outputs::ExtraFile Outputs::parse_extra_file(const std::string& word) {
  const Place place{.field = "--also"};
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos || equals + 1 == word.size()) {
    throw Error::bad_input("needs FORMAT=FILE", place, "write it like prometheus=/var/lib/node_exporter/koordctl.prom");
  }
  ExtraFile file{.format = word.substr(0, equals), .path = word.substr(equals + 1)};
  if (std::ranges::count(report_formats, file.format) == 0) {
    throw Error::bad_input(fmt::format("\"{}\" is not one of {}", file.format, join(report_formats, ", ")), place);
  }
  if (file.path == "-") throw Error::bad_input("needs a file", place, "-o chooses the form of standard output");
  return file;
}

bool Outputs::write(const Report& report, Findings& told) const {
  // Standard output comes first, as a file may lie on a disk that hangs.
  try {
    write_main_report(report, told);
  } catch (const Error&) {
    write_extra_files(report);
    throw;
  }
  return write_extra_files(report);
}

void Outputs::write_main_report(const Report& report, Findings& told) const {
  if (options_.writes_to_file()) {
    // Even under --quiet: a file that was not renewed would go on telling of the last problem.
    write_whole_report(Output::to_file(options_.file), options_.format, report, false);
  } else if (options_.on_change) {
    print_news(report, told);
  } else if (!options_.quiet || is_problem(report.status())) {
    constexpr std::string_view clear_screen = "\x1b[H\x1b[J";
    Output out = Output::to_stdout();
    if (options_.format == "text" && is_watching_ && !options_.quiet && out.wants_colour()) out.write(clear_screen);
    write_whole_report(std::move(out), options_.format, report, is_watching_);
  }
}

void Outputs::print_news(const Report& report, Findings& told) const {
  Findings told_afterwards = told;
  const std::vector<StatusChange> news = take_news(told_afterwards, report);
  if (!news.empty()) {
    Output out = Output::to_stdout();
    if (options_.format == "json") write_news_json(out, news, report, is_watching_);
    if (options_.format == "text") write_news_table(out, news, report);
    out.finish();
  }
  told = std::move(told_afterwards);
}

bool Outputs::write_extra_files(const Report& report) const {
  bool has_written_all = true;
  for (const ExtraFile& file : extra_files_) {
    try {
      write_whole_report(Output::to_file(file.path), file.format, report, false);
    } catch (const Error& error) {
      log::error("{}", error.what());
      has_written_all = false;
    }
  }
  return has_written_all;
}

}  // namespace koord::health
