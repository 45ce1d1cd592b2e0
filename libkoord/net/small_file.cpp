#include "net/small_file.hpp"

#include "doc/input.hpp"

namespace koord::net {

std::string read_small_file(const std::string& path) {
  constexpr std::size_t largest = 16 << 20;
  // To doc::Input, "-" is standard input.
  doc::Input input = doc::Input::open(path == "-" ? "./-" : path);
  while (input.extend()) {
    if (input.window().size() > largest) throw Error::bad_input("too large for a credential", {.file = path});
  }
  if (input.window().find('\0') != std::string_view::npos) throw Error::bad_input("is not text", {.file = path});
  return std::string(input.window());
}

}  // namespace koord::net
