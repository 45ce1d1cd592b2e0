#include "net/tcp_listener.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <memory>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace koord::net {
namespace {

Expected<Descriptor> listen_on_ip(const std::string& ip, const std::string& port) {
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(ip.c_str(), port.c_str(), &wanted, &found) != 0) {
    throw Error::bad_input(fmt::format("cannot listen on \"{}\": it is not an IP address", ip));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  Descriptor socket(platform::open_stream_socket(found->ai_family, platform::Blocking::yes));
  if (!socket) return system_error("socket", errno);
  const int on = 1;
  const int off = 0;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (found->ai_family == AF_INET6) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0) return system_error("bind", errno);
  if (::listen(socket.get(), SOMAXCONN) != 0) return system_error("listen", errno);
  return socket;
}

Expected<Descriptor> listen_on_every_interface(const std::string& port) {
  Expected<Descriptor> socket = listen_on_ip("::", port);
  const bool lacks_ipv6 = !socket && socket.error().number == EAFNOSUPPORT;
  if (lacks_ipv6) return listen_on_ip("0.0.0.0", port);
  return socket;
}

}  // namespace

Descriptor listen_on_tcp(const std::string& address) {
  const std::optional<HostAndPort> parts =
      HostAndPort::parse(parse_integer(address) ? "localhost:" + address : address);
  if (!parts || parts->port.empty()) {
    throw Error::bad_input(fmt::format("cannot listen on \"{}\": expected PORT, :PORT or IP:PORT", address));
  }
  const std::string ip = parts->host == "localhost" ? "127.0.0.1" : parts->bare_host();
  Expected<Descriptor> socket = ip.empty() ? listen_on_every_interface(parts->port) : listen_on_ip(ip, parts->port);
  if (socket) return std::move(*socket);
  throw Error::could_not_run(fmt::format("cannot listen on {}: {}", address, errno_text(socket.error().number)));
}

std::string local_address_of(const Descriptor& socket) {
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  char host[NI_MAXHOST] = {};
  char port[NI_MAXSERV] = {};
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  ::getnameinfo(reinterpret_cast<sockaddr*>(&bound), size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
  return bound.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace koord::net
