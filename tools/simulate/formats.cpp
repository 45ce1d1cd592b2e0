#include "simulate/formats.hpp"

namespace koord::simulate {

void write_object(Output& out, std::string_view format, std::string_view kind, const AddMembers& add_members) {
  const std::unique_ptr<doc::Writer> writer = writer_for(format, out);
  add_members(writer->begin_object().member("apiVersion", doc::api_version).member("kind", kind));
  writer->end();
}

void Reporting::add_to(cli::Command command, const std::vector<std::string>& more_formats) {
  std::vector<std::string> formats{"text", "wide", "json", "yaml", "markdown", "html"};
  formats.insert(formats.end(), more_formats.begin(), more_formats.end());
  command.option("-o,--output", "FORMAT", format, "The form of the result").one_of(formats);
  command.option("--output-file", "FILE", file, "Write the result here, whole or not at all");
}

void Reporting::write(Output& out, std::string_view kind, const AddMembers& add_members,
                      const std::function<sim::Page()>& make_page, std::span<const sim::Picture> pictures) const {
  if (is_structured(format)) return write_object(out, format, kind, add_members);
  const sim::Page page = make_page();
  if (format == "html") return sim::write_html(out, page, pictures);
  if (format == "markdown") return sim::write_markdown(out, page);
  sim::print_page(out, page, format == "wide");
}

}  // namespace koord::simulate
