#include "sim/commands/diff_sides.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "sim/config/config_file.hpp"

namespace koord::sim {

std::optional<kube::WrittenVersion> other_version_of(const DiffOptions& options) {
  const bool configs_differ = !options.against_files.empty();
  const bool files_differ = !options.before_files.empty() || !options.after_files.empty();
  std::optional<kube::WrittenVersion> other_version;
  if (!options.against_version.empty()) {
    other_version = kube::parse_version_option("--against-version", options.against_version);
  }
  if (!configs_differ && !files_differ && !other_version) {
    throw Error::bad_input("there is nothing to compare", {}, "give --against, --against-version, --before or --after");
  }
  if (other_version && (configs_differ || files_differ)) {
    throw Error::bad_input("cannot be combined with --against, --before or --after", {.field = "--against-version"},
                           "compare those in a run of their own, with --kube-version");
  }
  return other_version;
}

doc::Document read_other_config(const std::string& file) {
  return file == "default" && !std::filesystem::exists(file) ? doc::Document() : read_config_file(file);
}

std::string config_name(const std::string& file, const Config& config) {
  if (!config.document.root()) return "the default configuration";
  return file.empty() ? "the input's configuration" : file;
}

std::string side_name(const std::string& config, bool configs_differ, std::vector<std::string> files) {
  if (configs_differ) files.insert(files.begin(), config);
  return files.empty() ? "the shared input" : join(files, " with ");
}

void add_own_files(Input& input, const std::vector<std::string>& files, bool has_named_config,
                   const CommonOptions& common) {
  if (files.empty()) return;
  kube::load_objects(files, load_options(common), input.inventory);
  input.choose_release(release_options(common));
  const doc::Document config = has_named_config ? input.config.document : input.inventory.scheduler_config;
  input.configure(common, config.root());
}

void upgrade_control_plane(Input& input, const kube::WrittenVersion& version, const CommonOptions& common) {
  kube::ReleaseOptions release = release_options(common);
  release.upgraded_to = version;
  input.choose_release(release);
  input.configure(common, doc::Document(input.config.document).root());
}

}  // namespace koord::sim
