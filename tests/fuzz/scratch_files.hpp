#pragma once

#include <string>
#include <string_view>
#include <vector>

/// One input of a fuzzer may hold several files. A line "#> NAME" starts each.
namespace koord::fuzz {

struct NamedText {
  std::string_view name, text;
};

/// The line break before the next name is no part of a text.
std::vector<NamedText> named_texts_in(std::string_view bytes);

/// A temporary directory, which goes with this object.
class ScratchFiles {
 public:
  /// Leaves out a file whose name is no path inside the directory.
  explicit ScratchFiles(const std::vector<NamedText>& files = {});
  ScratchFiles(const ScratchFiles&) = delete;
  ~ScratchFiles();

  const std::string& directory() const { return directory_; }
  std::string path(std::string_view name) const { return directory_ + "/" + std::string(name); }
  /// Empty if there is no such file, as for an option that is not given.
  std::string path_if_saved(std::string_view name) const;
  void save(std::string_view name, std::string_view text) const;

 private:
  std::string directory_;
};

}  // namespace koord::fuzz
