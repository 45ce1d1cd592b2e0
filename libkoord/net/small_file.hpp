#pragma once

#include <string>

namespace koord::net {

/// All of a token or certificate file, without a byte-order mark. Throws a bad-input Error that names it.
std::string read_small_file(const std::string& path);

}  // namespace koord::net
