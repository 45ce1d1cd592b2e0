#pragma once

#include <string>

namespace koord::net {

/// All of a token or certificate file, as UTF-8 without a byte-order mark. Throws an Error that names it.
std::string read_small_file(const std::string& path);

}  // namespace koord::net
