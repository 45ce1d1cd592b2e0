#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"

namespace koord::simulate {

inline bool is_structured(std::string_view format) { return format == "json" || format == "yaml"; }

inline std::unique_ptr<doc::Writer> writer_for(std::string_view format, Output& out) {
  return format == "json" ? doc::json_writer(out) : doc::yaml_writer(out);
}

/// Writes one versioned object as JSON or YAML. `add_members(doc::Writer&)` fills it.
template <typename AddMembers>
void write_object(Output& out, std::string_view format, std::string_view kind, AddMembers add_members) {
  const std::unique_ptr<doc::Writer> writer = writer_for(format, out);
  add_members(writer->begin_object().member("apiVersion", doc::api_version).member("kind", kind));
  writer->end();
}

}  // namespace koord::simulate
