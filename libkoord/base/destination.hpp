#pragma once

#include <string>

namespace koord {

/// Where the path of an output leads, once symbolic links are followed.
struct Destination {
  enum class Kind {
    descriptor,  // one that the process inherited: "-", /dev/stdout, /dev/fd/3
    stream,      // a device, a pipe or another process's descriptor, which is appended to
    file,        // a regular file, or a name that is still free
  };

  Kind kind;
  std::string path;
  int descriptor = -1;

  /// Throws an Error for a loop of links, and for a link or a file that another user has put in a directory such as
  /// /tmp.
  static Destination of(const std::string& path);

  /// The directory that holds `path`, with a slash at its end.
  std::string directory() const;
  std::string file_name() const;
};

/// Throws the Error of an output that cannot be written, and leaves `number` in errno.
[[noreturn]] void fail_to_write(const std::string& name, int number);

}  // namespace koord
