#include "health/sources/http_probe.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>

#include <algorithm>
#include <memory>

#include "host/proc_text.hpp"

namespace koord::health {
namespace {

/// Sets errno if it returns false.
bool becomes_ready(const Descriptor& socket, short event, Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  pollfd ready{.fd = socket.get(), .events = event};
  errno = ETIMEDOUT;
  return ::poll(&ready, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) > 0;
}

Expected<std::string> exchange(const addrinfo& peer, std::string_view request, Deadline deadline) {
  const Descriptor socket(::socket(peer.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) throw Error::could_not_run("cannot make a socket: " + errno_text(errno));
  if ((::connect(socket.get(), peer.ai_addr, peer.ai_addrlen) != 0 && errno != EINPROGRESS) ||
      !becomes_ready(socket, POLLOUT, deadline) ||
      ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0) {
    return system_error("connect", errno);
  }
  std::string reply;
  for (char block[4096]; reply.size() < sizeof block;) {
    const ssize_t count = becomes_ready(socket, POLLIN, deadline) ? ::read(socket.get(), block, sizeof block) : -1;
    if (count < 0 && reply.empty()) return system_error("read", errno);
    if (count <= 0) break;
    reply.append(block, count);
  }
  return reply;
}

Expected<HttpAnswer> parse_reply(std::string_view reply) {
  constexpr std::string_view end_of_headers = "\r\n\r\n";
  const auto status = host::Words(reply.substr(0, reply.find('\r'))).skip(1).next_counter();
  if (!reply.starts_with("HTTP/1.") || !status || *status > 999) return system_error("read", EPROTO);
  const std::size_t end = reply.find(end_of_headers);
  return HttpAnswer{static_cast<int>(*status),
                    std::string(end == std::string_view::npos ? "" : reply.substr(end + end_of_headers.size()))};
}

}  // namespace

std::optional<HttpAddress> HttpAddress::parse(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  if (!url.starts_with(scheme) || std::ranges::any_of(url, [](unsigned char letter) { return letter <= ' '; })) {
    return std::nullopt;
  }
  url.remove_prefix(scheme.size());
  std::string_view name = url.substr(0, url.find('/')), port = "80";
  const std::string_view path = url.substr(name.size());
  if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos && !name.ends_with(']')) {
    port = name.substr(colon + 1);
    name = name.substr(0, colon);
  }
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  const std::uint64_t number = host::parse_counter(port).value_or(0);
  if (name.empty() || name.find('@') != std::string_view::npos || number == 0 || number > UINT16_MAX) {
    return std::nullopt;
  }
  return HttpAddress{std::string(name), std::string(port), std::string(path.empty() ? "/" : path)};
}

Expected<HttpAnswer> http_get(const HttpAddress& address, Deadline deadline) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(address.host.c_str(), address.port.c_str(), &wanted, &found); error != 0) {
    throw Error::could_not_run(fmt::format("cannot look up {}: {}", address.host, ::gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> peers(found, ::freeaddrinfo);
  // In version 1.0 the body comes unchunked, and ends with the connection.
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  const std::string request = fmt::format("GET {} HTTP/1.0\r\nHost: {}:{}\r\n\r\n", address.path,
                                          is_ipv6 ? "[" + address.host + "]" : address.host, address.port);
  for (const addrinfo* peer = peers.get();; peer = peer->ai_next) {
    const Expected<std::string> reply = exchange(*peer, request, deadline);
    if (reply || peer->ai_next == nullptr) return reply.and_then(parse_reply);
  }
}

}  // namespace koord::health
