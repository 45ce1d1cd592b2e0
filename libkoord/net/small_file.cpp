#include "net/small_file.hpp"

#include <fcntl.h>

#include "base/file_guard.hpp"
#include "base/system.hpp"

namespace koord::net {

std::string read_small_file(const std::string& path) {
  constexpr std::size_t largest = 16 << 20;
  const Place place{.file = path};
  file_guard::add_input(path);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error::bad_input(errno_text(errno), place);

  std::string bytes;
  char block[4096];
  while (const ssize_t count = ::read(file.get(), block, sizeof block)) {
    if (count < 0 && errno != EINTR) throw Error::bad_input(errno_text(errno), place);
    if (count > 0) bytes.append(block, count);
    if (bytes.size() > largest) throw Error::bad_input("too large for a credential", place);
  }
  if (bytes.find('\0') != std::string::npos) throw Error::bad_input("is not plain text", place, "save it as UTF-8");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  return bytes;
}

}  // namespace koord::net
