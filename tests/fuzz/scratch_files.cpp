#include "scratch_files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/file_guard.hpp"
#include "base/text.hpp"
#include "host/cgroup_layout.hpp"
#include "target.hpp"

namespace koord::fuzz {

std::vector<NamedText> named_texts_in(std::string_view bytes) {
  constexpr std::string_view mark = "#> ";
  if (!bytes.starts_with(mark)) return {};
  std::vector<NamedText> texts;
  for (const std::string_view part : split(bytes.substr(mark.size()), "\n#> ")) {
    const std::size_t end = part.find('\n');
    texts.push_back({part.substr(0, end), end == std::string_view::npos ? "" : part.substr(end + 1)});
  }
  return texts;
}

ScratchFiles::ScratchFiles(const std::vector<NamedText>& files)
    : directory_(std::filesystem::temp_directory_path() / "koord-fuzz-XXXXXX") {
  require(::mkdtemp(directory_.data()) != nullptr, "there is room for a directory");
  for (const auto& [name, text] : files) {
    if (host::is_safe_path(name)) save(name, text);
  }
}

ScratchFiles::~ScratchFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
  file_guard::reset();
}

std::string ScratchFiles::path_if_saved(std::string_view name) const {
  return std::filesystem::is_regular_file(path(name)) ? path(name) : "";
}

void ScratchFiles::save(std::string_view name, std::string_view text) const {
  // One name may be too long, or be that of another's directory.
  std::error_code ignored;
  if (name.find('/') != std::string_view::npos)
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path(), ignored);
  std::ofstream(path(name)) << text;
}

}  // namespace koord::fuzz
