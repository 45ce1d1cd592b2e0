#include "rpc/proxy/listener.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/log.hpp"
#include "net/tcp_listener.hpp"
#include "net/unix_socket.hpp"

namespace koord::proxy {
namespace {

constexpr char way_out[] = "see --runtime-hooks-addr, or --enable-runtime-proxy-hook=false";

Descriptor listen_on_unix_socket(const std::filesystem::path& path) {
  require_no_server_at(path);
  // If any of these fails, so does the bind, which says why.
  std::error_code error;
  if (create_directories(path.parent_path(), error)) {
    permissions(path.parent_path(), std::filesystem::perms::owner_all, error);
  }
  if (is_socket(symlink_status(path, error))) remove(path, error);

  Expected<Descriptor> socket = net::bind_socket(path);
  if (!socket && socket.error().number == ENAMETOOLONG) throw Error::bad_input(socket.error().text(), {}, way_out);
  // Nobody can connect before listen(), by when only we may.
  if (socket && (::chmod(path.c_str(), 0600) != 0 || ::fcntl(socket->get(), F_SETFL, 0) != 0 ||
                 ::listen(socket->get(), SOMAXCONN) != 0)) {
    socket = system_error(path);
  }
  if (!socket) throw Error::could_not_run("cannot listen on " + socket.error().text(), way_out);
  return std::move(*socket);
}

}  // namespace

void require_no_server_at(const std::string& path) {
  const Expected<Descriptor> rival = net::connect_to_socket(path);
  if (rival || rival.error().number == EAGAIN) {
    throw Error::could_not_run(fmt::format("another hook server, such as koordlet's, listens on {}", path), way_out);
  }
}

Listener::Listener(const std::string& address, bool is_tcp) {
  if (is_tcp) {
    socket_ = net::listen_on_tcp(address);
    log::warning("whoever can reach {} can have cgroups written; a Unix socket admits only root", address);
  } else {
    socket_ = listen_on_unix_socket(address);
    path_ = address;
    bound_ = FileStamp::of(path_);
  }
}

Listener::~Listener() {
  if (!path_.empty() && FileStamp::of(path_) == bound_) ::unlink(path_.c_str());
}

Expected<Descriptor> Listener::accept() const {
  Descriptor connection(::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!connection) return system_error("accept");
  return connection;
}

void Listener::shut_down() const { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace koord::proxy
