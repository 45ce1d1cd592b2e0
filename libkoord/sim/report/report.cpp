#include "sim/report/report.hpp"

#include "sim/report/annotations.hpp"
#include "sim/report/answer_json.hpp"
#include "sim/report/answer_page.hpp"
#include "sim/report/forms.hpp"
#include "sim/report/junit.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {

Format format_named(std::string_view name) {
  static const std::map<std::string_view, Format> formats{
      {"text", Format::text},         {"wide", Format::wide},
      {"json", Format::json},         {"yaml", Format::yaml},
      {"markdown", Format::markdown}, {"html", Format::html},
      {"junit", Format::junit},       {"annotations", Format::annotations}};
  return formats.at(name);
}

std::size_t most_groups_advised(Format format) {
  if (format == Format::text) return most_groups_advised(Layout::terminal);
  return format == Format::markdown || format == Format::html ? most_groups_advised(Layout::document) : 0;
}

void write_report(Output& out, const Answer& answer, Format format) {
  switch (format) {
    case Format::text: write_text(out, page_of(answer, Layout::terminal), Layout::terminal); break;
    case Format::wide: write_text(out, page_of(answer, Layout::wide), Layout::wide); break;
    case Format::json: write_answer(*doc::json_writer(out), answer); break;
    case Format::yaml: write_answer(*doc::yaml_writer(out), answer); break;
    case Format::markdown: write_markdown(out, page_of(answer, Layout::document)); break;
    case Format::html: write_html(out, page_of(answer, Layout::document)); break;
    case Format::junit: write_junit(out, answer); break;
    case Format::annotations:
      write_annotated_pods(*doc::json_writer(out), std::get<Placement>(answer.result).run);
      break;
  }
}

}  // namespace koord::sim
