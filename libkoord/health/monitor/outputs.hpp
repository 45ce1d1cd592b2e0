#pragma once

#include "health/model/changes.hpp"

namespace koord::health {

/// Declares a file that a run will write, before any input is read: see base/file_guard.hpp. A clash is bad input. But
/// a path that cannot be reached is no Error yet, as it may lie on the very disk that the checks are to report.
void declare_output(const std::string& path);

inline const std::vector<std::string> report_formats = {"text", "json", "nagios", "npd", "prometheus"};

/// The options of `health` that say where its reports go: see koordctl-health(1).
struct OutputOptions {
  std::string format = "text";
  std::string file;
  std::vector<std::string> also;  // "FORMAT=FILE"
  bool quiet = false;
  bool on_change = false;

  bool writes_to_file() const { return !file.empty() && file != "-"; }
};

/// Writes each sweep's report to all the places that the options name.
class Outputs {
 public:
  /// Declares the files. Throws a bad-input Error for bad options.
  Outputs(OutputOptions options, bool is_watching);

  /// `told` is what --on-change has printed, and is updated once more has been. Throws an Error if the report of -o
  /// cannot be written. False if a file of --also cannot, which is logged. No failure costs another output.
  bool write(const Report& report, Findings& told) const;

 private:
  struct ExtraFile {
    std::string format;
    std::string path;
  };

  static ExtraFile parse_extra_file(const std::string& word);
  void write_main_report(const Report& report, Findings& told) const;
  void print_news(const Report& report, Findings& told) const;
  bool write_extra_files(const Report& report) const;

  OutputOptions options_;
  bool is_watching_;
  std::vector<ExtraFile> extra_files_;
};

}  // namespace koord::health
