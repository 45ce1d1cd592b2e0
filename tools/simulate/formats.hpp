#pragma once

#include "common/command.hpp"
#include "doc/writer.hpp"
#include "sim/report/html.hpp"

namespace koord::simulate {

inline bool is_structured(std::string_view format) { return format == "json" || format == "yaml"; }

inline std::unique_ptr<doc::Writer> writer_for(std::string_view format, Output& out) {
  return format == "json" ? doc::json_writer(out) : doc::yaml_writer(out);
}

using AddMembers = std::function<void(doc::Writer&)>;

/// Writes one versioned object as JSON or YAML.
void write_object(Output& out, std::string_view format, std::string_view kind, const AddMembers& add_members);

/// The form and the destination of a result.
struct Reporting {
  std::string format = "text";
  std::string file = "-";

  bool is_text() const { return format == "text" || format == "wide"; }
  /// `more_formats` are those that the command handles itself.
  void add_to(cli::Command command, const std::vector<std::string>& more_formats = {});
  /// Writes an answer in any of the common formats.
  void write(Output& out, std::string_view kind, const AddMembers& add_members,
             const std::function<sim::Page()>& make_page, std::span<const sim::Picture> pictures) const;
};

inline ExitCode exit_code_of(bool is_good) { return is_good ? ExitCode::good : ExitCode::bad_verdict; }

}  // namespace koord::simulate
