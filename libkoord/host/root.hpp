#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/system.hpp"

namespace koord::host {

/// Reads a file to its end, which need not be where stat says, as in /proc. Fails with EFBIG past `most` bytes.
/// `directory` is a descriptor, or AT_FDCWD. A FIFO in the file's place reads as empty, and does not block.
Expected<std::string> read_file_at(int directory, const std::string& path, std::size_t most = 64 << 20);
Expected<std::string> read_file(const std::string& path);

enum class Entries { all, directories };
/// Names without "." and "..", sorted. A symbolic link does not count as a directory.
Expected<std::vector<std::string>> list_directory(const std::string& path, Entries which = Entries::all);

/// Where the host's files are: `--root`. Paths given to it are absolute, as the host sees them.
class Root {
 public:
  /// Empty or "/" is this machine.
  explicit Root(std::string_view prefix = {});

  /// Throws a bad-input Error unless it is a directory.
  void check() const;

  /// False for a mount of the host's files, and for a plain directory tree.
  bool is_this_machine() const { return prefix_.empty(); }
  std::string path(std::string_view host_path) const { return std::string(prefix_).append(host_path); }

  bool exists(std::string_view host_path) const;
  Expected<std::string> read(std::string_view host_path) const { return read_file(path(host_path)); }

 private:
  std::string prefix_;  // no slash at the end
};

}  // namespace koord::host
