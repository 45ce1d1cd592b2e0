#include "rpc/device_plugin/plugin_socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>

#include "net/unix_socket.hpp"

namespace koord::device_plugin {

PluginSocket::~PluginSocket() {
  if (is_ours()) ::unlink(path_.c_str());
}

Expected<void> PluginSocket::claim() {
  // Anything but a socket, such as the kubelet's checkpoint, stays and makes bind fail.
  if (struct stat file{}; ::lstat(path_.c_str(), &file) == 0 && S_ISSOCK(file.st_mode)) ::unlink(path_.c_str());
  Expected<Descriptor> listener = net::bind_socket(path_);
  if (!listener) return tl::unexpected(listener.error());
  if (::listen(listener->get(), SOMAXCONN) != 0) return system_error(path_, errno);
  listener_ = *std::move(listener);
  stamp_ = FileStamp::of(path_);
  return {};
}

Descriptor PluginSocket::accept() {
  return Descriptor(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

OtherInstance::OtherInstance(const std::string& path) {
  // HTTP/2's greeting and an empty SETTINGS frame. A server hangs up on a client that stays silent.
  using namespace std::string_view_literals;
  constexpr std::string_view greeting = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"sv;
  Expected<Descriptor> connection = net::connect_to_socket(path);
  if (connection && ::send(connection->get(), greeting.data(), greeting.size(), MSG_NOSIGNAL) > 0) {
    connection_ = *std::move(connection);
  }
}

bool OtherInstance::is_running() {
  while (connection_) {
    char ignored[256];
    const ssize_t count = ::read(connection_.get(), ignored, sizeof ignored);
    if (count < 0 && errno == EAGAIN) return true;
    if (count <= 0) connection_ = Descriptor();
  }
  return false;
}

}  // namespace koord::device_plugin
