#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"

namespace koord::doc {
namespace {

namespace fs = std::filesystem;

/// A file whose name says that its directory is the source of manifests.
constexpr std::pair<std::string_view, std::string_view> source_markers[] = {
    {"kustomization.yaml", "kubectl kustomize"}, {"kustomization.yml", "kubectl kustomize"},
    {"Kustomization", "kubectl kustomize"},      {"Chart.yaml", "helm template"},
    {"helmfile.yaml", "helmfile template"},
};

constexpr std::string_view manifest_endings[] = {".json", ".yaml", ".yml"};
constexpr std::string_view template_endings[] = {".tpl", ".tmpl", ".gotmpl", ".jsonnet", ".cue"};
/// These say that a file is not ready only after one of `manifest_endings`, as in web.yaml.gz.
constexpr std::string_view packed_endings[] = {".gz", ".xz", ".bz2", ".zst", ".zip", ".age", ".enc", ".gpg"};
constexpr std::string_view template_suffixes[] = {".j2", ".jinja", ".jinja2", ".erb", ".in", ".envsubst", ".template"};

bool ends_in(const fs::path& path, std::span<const std::string_view> endings) {
  const std::string ending = ascii_lower_case(path.extension().string());
  return std::ranges::count(endings, ending) > 0;
}

/// Passing over what is plainly meant to be a manifest would leave part of a release unchecked.
void refuse_unready_manifest(const fs::path& file) {
  const fs::path stem = file.parent_path() / file.stem();
  const bool wraps_manifest = ends_in(stem, manifest_endings);
  const auto is_there = [&](std::string_view ending) { return fs::exists(stem.native() + std::string(ending)); };
  if (wraps_manifest ? fs::exists(stem) : std::ranges::any_of(manifest_endings, is_there)) return;
  if (wraps_manifest && ends_in(file, packed_endings)) {
    throw Error::bad_input("is packed or encrypted, so its objects cannot be read", {.file = file},
                           "unpack it, or move it out of the directory");
  }
  if (ends_in(file, template_endings) || (wraps_manifest && ends_in(file, template_suffixes))) {
    throw Error::bad_input("is a template that is not rendered", {.file = file},
                           "render it, or move it out of the directory");
  }
}

class DirectoryWalk {
 public:
  std::vector<std::string> manifests_under(const fs::path& directory) {
    visit(directory);
    // A directory that can be reached with and without a link is read under its own name.
    for (std::size_t at = 0; at < linked_directories_.size(); ++at) visit(fs::path(linked_directories_[at]));
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void visit(const fs::path& directory) {
    if (!visited_.insert(fs::canonical(directory)).second) return;
    for (const auto& [name, command] : source_markers) {
      if (!fs::exists(directory / name)) continue;
      throw Error::bad_input("says that its directory is not rendered", {.file = directory / name},
                             "give the output of " + std::string(command));
    }
    const std::set<fs::directory_entry> entries(fs::directory_iterator(directory), fs::directory_iterator{});
    for (const fs::directory_entry& entry : entries) {
      if (!entry.path().filename().native().starts_with('.')) take(entry);
    }
  }

  void take(const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    if (entry.is_directory() && entry.is_symlink()) {
      linked_directories_.push_back(path);
    } else if (entry.is_directory()) {
      visit(path);
    } else if (ends_in(path, manifest_endings)) {
      files_.push_back(path);
    } else if (!entry.exists() && !path.has_extension()) {
      throw Error::bad_input("is a link that leads nowhere", {.file = path}, "was it meant to be a directory?");
    } else {
      refuse_unready_manifest(path);
    }
  }

  std::set<fs::path> visited_;
  std::vector<fs::path> linked_directories_;
  std::vector<std::string> files_;
};

std::vector<std::string> manifests_under(const std::string& directory) {
  try {
    std::vector<std::string> files = DirectoryWalk().manifests_under(directory);
    if (files.empty()) throw Error::bad_input("holds no .json, .yaml or .yml file", {.file = directory});
    return files;
  } catch (const fs::filesystem_error& error) {
    throw Error::bad_input("cannot read: " + error.code().message(),
                           {.file = error.path1().empty() ? directory : error.path1().native()});
  }
}

}  // namespace

std::vector<std::string> expand_paths(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code unreadable;  // reported when the path is opened
    if (path == "-" || !fs::is_directory(path, unreadable)) {
      files.push_back(path);
      continue;
    }
    for (std::string& file : manifests_under(path)) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace koord::doc
