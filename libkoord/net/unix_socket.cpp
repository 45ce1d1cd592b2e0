#include "net/unix_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/platform.hpp"

namespace koord::net {
namespace {

Expected<Descriptor> open_socket(const std::string& path, decltype(::connect) attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return system_error(path, ENAMETOOLONG);
  path.copy(address.sun_path, path.size());
  Descriptor socket(platform::open_stream_socket(AF_UNIX, platform::Blocking::no));
  if (!socket || attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return system_error(path, errno);
  }
  return socket;
}

}  // namespace

Expected<Descriptor> connect_to_socket(const std::string& path) { return open_socket(path, ::connect); }
Expected<Descriptor> bind_socket(const std::string& path) { return open_socket(path, ::bind); }

}  // namespace koord::net
