#pragma once

#include <cstdint>
#include <string>

namespace koord {

/// Tells whether the file at a path has changed: take a stamp, and compare it with a later one. Links are followed, so
/// a ConfigMap's update shows.
///
/// - A file's or directory's stamp changes when it is written or replaced.
/// - A socket's changes only when it is replaced, even by one that gets the same inode.
/// - A pipe's or device's never changes, and nor does that of "-", as they cannot be read a second time.
struct FileStamp {
  enum class Kind { absent, file, directory, socket, stream };

  /// The stamp of a path that cannot be reached is `absent`.
  static FileStamp of(const std::string& path);

  bool exists() const { return kind != Kind::absent; }
  bool operator==(const FileStamp&) const = default;

  Kind kind = Kind::absent;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
};

}  // namespace koord
