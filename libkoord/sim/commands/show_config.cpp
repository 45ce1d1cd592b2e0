#include "sim/commands/commands.hpp"
#include "sim/commands/input.hpp"
#include "sim/config/config_file.hpp"
#include "sim/report/answer_json.hpp"
#include "sim/report/effective_config.hpp"

namespace koord::sim {

kube::Notes show_config(Output& out, const ConfigOptions& options, Format format, bool wrapped) {
  kube::Notes notes = accepting_notes(options);
  const doc::Document document = options.config_file.empty() ? doc::Document() : read_config_file(options.config_file);
  const kube::Release release = kube::choose_release(release_options(options), {}, notes).release;
  const Config config = read_config(options, release, document.root(), notes);
  if (format == Format::text && !wrapped) {
    print_effective_config(out, config);
    return notes;
  }
  const auto writer = format == Format::json ? doc::json_writer(out) : doc::yaml_writer(out);
  if (wrapped) {
    write_wrapped_config(*writer, config);
    return notes;
  }
  writer->begin_object().member("apiVersion", doc::api_version).member("kind", "EffectiveConfig");
  writer->member("kubernetesVersion", release.version().minor_text());
  write_effective_config(*writer, config);
  writer->array_member("warnings", notes.texts(kube::Note::Kind::warning));
  write_coded_notes(*writer, notes.all());
  writer->end();
  return notes;
}

}  // namespace koord::sim
