#pragma once

#include "base/system.hpp"

/// Stream sockets at a path. None of them blocks.
namespace koord::net {

/// Does not wait for a server that is busy: that is EAGAIN.
Expected<Descriptor> connect_to_socket(const std::string& path);
/// Bound, and not yet listening.
Expected<Descriptor> bind_socket(const std::string& path);

}  // namespace koord::net
