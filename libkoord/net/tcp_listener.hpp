#pragma once

#include <string>

#include "base/system.hpp"

namespace koord::net {

/// A blocking socket that listens on `address`: "PORT" for the loopback, ":PORT" for every interface, "IP:PORT",
/// "[IPv6]:PORT" or "localhost:PORT". Port 0 takes a free one. Throws a bad-input Error for another form, and a
/// could-not-run Error if it cannot listen there.
Descriptor listen_on_tcp(const std::string& address);

/// "127.0.0.1:9316", with the port that was taken.
std::string local_address_of(const Descriptor& socket);

}  // namespace koord::net
