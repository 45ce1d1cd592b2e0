#include "net/status_server.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace koord::net {

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t most_clients = 64, longest_request = 16 << 10;
constexpr auto time_for_a_client = 10s;

Expected<Descriptor> listen_on(const std::string& host, const std::string& port) {
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), port.c_str(), &wanted, &found) != 0) {
    throw Error::bad_input(fmt::format("cannot listen on \"{}\": it is not an IP address", host));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) return system_error("socket");
  const int on = 1, off = 0;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (found->ai_family == AF_INET6) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0) return system_error("bind");
  if (::listen(socket.get(), SOMAXCONN) != 0) return system_error("listen");
  return socket;
}

Descriptor listen_on(const std::string& address) {
  const std::optional<HostAndPort> parts =
      HostAndPort::parse(parse_integer(address) ? "localhost:" + address : address);
  if (!parts || parts->port.empty()) {
    throw Error::bad_input(fmt::format("cannot listen on \"{}\": expected PORT, :PORT or IP:PORT", address));
  }
  std::string host = parts->host == "localhost" ? "127.0.0.1" : parts->host;
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  Expected<Descriptor> socket = listen_on(host.empty() ? "::" : host, parts->port);
  if (!socket && host.empty() && socket.error().number == EAFNOSUPPORT) socket = listen_on("0.0.0.0", parts->port);
  if (socket) return std::move(*socket);
  throw Error::could_not_run(fmt::format("cannot listen on {}: {}", address, errno_text(socket.error().number)));
}

std::string address_of(const Descriptor& socket) {
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  char host[NI_MAXHOST] = {}, port[NI_MAXSERV] = {};
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  ::getnameinfo(reinterpret_cast<sockaddr*>(&bound), size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
  return bound.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Page page_for(const StatusServer::Pages& pages, std::string_view request) try {
  const std::vector<std::string_view> words = split(request.substr(0, request.find('\n')), " ");
  if (request.size() > longest_request || words.size() != 3) return {400, "bad request\n"};
  if (words[0] != "GET" && words[0] != "HEAD") return {405, "only GET and HEAD are allowed\n"};
  const auto page = pages.find(words[1].substr(0, words[1].find('?')));
  return page == pages.end() ? Page{404, "not found\n"} : page->second();
} catch (const std::exception& error) {
  log::error("status page: {}", error.what());
  return {500, "internal fault\n"};
}

struct Client {
  Descriptor socket;
  Clock::time_point deadline;
  std::string request;
  std::string unsent;

  /// Reads or writes what it can without waiting. False when the conversation is over.
  bool advance(const StatusServer::Pages& pages) {
    if (unsent.empty()) {
      char block[4096];
      const ssize_t count = ::recv(socket.get(), block, sizeof block, 0);
      if (count <= 0) return count < 0 && errno == EAGAIN;
      request.append(block, count);
      const bool is_whole = request.find("\n\r\n") != std::string::npos || request.find("\n\n") != std::string::npos;
      if (!is_whole && request.size() <= longest_request) return true;
      const Page page = page_for(pages, request);
      unsent = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                           page.status, page.status < 400 ? "OK" : "Error", page.content_type, page.body.size(),
                           request.starts_with("HEAD ") ? "" : page.body);
    }
    const ssize_t count = ::send(socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    return !unsent.erase(0, count).empty();
  }
};

}  // namespace

class StatusServer::Loop {
 public:
  Loop(const std::string& wanted_address, Pages pages)
      : pages_(std::move(pages)), listener_(listen_on(wanted_address)), stop_(::eventfd(0, EFD_CLOEXEC)) {
    if (!stop_) throw Error::could_not_run("eventfd: " + errno_text(errno));
    address = address_of(listener_);
    // Signals are for the daemon's own threads, whether it has blocked them yet or not.
    sigset_t all, before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    thread_ = std::thread([this] { serve(); });
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  ~Loop() {
    ::eventfd_write(stop_.get(), 1);
    thread_.join();
  }

  std::string address;

 private:
  void serve() {
    while (true) {
      std::vector<pollfd> waits = {{stop_.get(), POLLIN}, {listener_.get(), POLLIN}};
      for (const Client& client : clients_) {
        waits.push_back({client.socket.get(), client.unsent.empty() ? short{POLLIN} : short{POLLOUT}});
      }
      ::poll(waits.data(), waits.size(), clients_.empty() ? -1 : 1000);
      if (waits[0].revents != 0) return;
      const pollfd* wait = waits.data() + 2;
      for (Client& client : clients_) {
        if (wait++->revents != 0 && !client.advance(pages_)) client.deadline = {};
      }
      std::erase_if(clients_, [now = Clock::now()](const Client& client) { return client.deadline <= now; });
      if (waits[1].revents != 0) accept_client();
    }
  }

  void accept_client() {
    Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    // Out of descriptors, the listener stays readable, and the loop would spin.
    if (!socket) return std::this_thread::sleep_for(50ms);
    // Dropping the oldest keeps idle connections from locking a probe out.
    if (clients_.size() == most_clients) clients_.erase(clients_.begin());
    clients_.push_back({std::move(socket), Clock::now() + time_for_a_client});
  }

  Pages pages_;
  Descriptor listener_;
  Descriptor stop_;
  std::vector<Client> clients_;
  std::thread thread_;
};

StatusServer::StatusServer(const std::string& address, Pages pages)
    : loop_(std::make_unique<Loop>(address, std::move(pages))) {}

StatusServer::~StatusServer() = default;

const std::string& StatusServer::address() const { return loop_->address; }

}  // namespace koord::net
