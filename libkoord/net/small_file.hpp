#pragma once

#include <string>

#include "doc/input.hpp"

namespace koord::net {

/// All of a token or certificate file. Throws an Error that names it.
inline std::string read_small_file(const std::string& path) {
  doc::Input input = doc::Input::open(path);
  while (input.extend()) {
    if (input.window().size() > (16 << 20)) throw Error::bad_input("too large for a credential", {.file = path});
  }
  return std::string(input.window());
}

}  // namespace koord::net
