#include "rpc/device_plugin/plugin_socket.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <filesystem>
#include <random>

#include "net/unix_socket.hpp"

namespace koord::device_plugin {

PluginSocket::~PluginSocket() {
  if (is_ours()) ::unlink(path_.c_str());
}

Expected<void> PluginSocket::claim() {
  // Anything but a socket, such as the kubelet's checkpoint, stays.
  if (struct stat file{}; ::lstat(path_.c_str(), &file) == 0 && !S_ISSOCK(file.st_mode)) {
    return system_error(path_, EEXIST);
  }
  // An older instance that found nobody listening at the path, even for a moment, would take it back. So the socket
  // listens under another name first. That name is shorter than kubelet.sock, whose path is known to fit.
  const std::string staged =
      std::filesystem::path(path_).replace_filename(fmt::format(".{:08x}", std::random_device()()));
  Expected<Descriptor> listener = net::bind_socket(staged);
  if (!listener) return system_error(path_, listener.error().number);
  const FileStamp stamp = FileStamp::of(staged);
  if (::listen(listener->get(), SOMAXCONN) != 0 || ::rename(staged.c_str(), path_.c_str()) != 0) {
    const int error = errno;
    ::unlink(staged.c_str());
    return system_error(path_, error);
  }
  listener_ = *std::move(listener);
  stamp_ = stamp;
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
