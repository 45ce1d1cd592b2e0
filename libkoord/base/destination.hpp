#pragma once

#include <cerrno>
#include <string>

#include "base/error.hpp"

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

/// The Error of an output that cannot be written.
class WriteError : public Error {
 public:
  WriteError(const std::string& name, int number);

  /// The errno of the call that failed.
  int number() const { return number_; }
  bool is_disk_full() const { return number_ == ENOSPC || number_ == EDQUOT; }

 private:
  int number_;
};

/// Throws a WriteError, and leaves `number` in errno.
[[noreturn]] void fail_to_write(const std::string& name, int number);

}  // namespace koord
