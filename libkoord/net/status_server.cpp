#include "net/status_server.hpp"

#include <microhttpd.h>
#include <sys/socket.h>

#include <csignal>
#include <deque>

#include "base/log.hpp"
#include "net/tcp_listener.hpp"

namespace koord::net {

class StatusServer::Daemon {
 public:
  Daemon(const std::string& wanted_address, Pages pages) : pages_(std::move(pages)) {
    Descriptor listener = listen_on_tcp(wanted_address);
    address_ = local_address_of(listener);
    // Signals are for the program's own threads, whether it has blocked them yet or not.
    sigset_t all, before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    // clang-format off
    daemon_ = ::MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, &answer, this,
                                 MHD_OPTION_LISTEN_SOCKET, listener.release(),
                                 MHD_OPTION_CONNECTION_LIMIT, 2 * most_clients,
                                 MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                 MHD_OPTION_NOTIFY_CONNECTION, &track_client, this,
                                 MHD_OPTION_END);
    // clang-format on
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (daemon_ == nullptr) throw Error::could_not_run("cannot start the status server on " + address_);
  }
  Daemon(const Daemon&) = delete;
  ~Daemon() { ::MHD_stop_daemon(daemon_); }

  const std::string& address() const { return address_; }

 private:
  static constexpr unsigned most_clients = 64;
  static constexpr unsigned idle_seconds = 10;

  Page page_for(std::string_view method, std::string_view path) const try {
    if (method != "GET" && method != "HEAD") return {405, "only GET and HEAD are allowed\n"};
    const auto page = pages_.find(path);
    return page == pages_.end() ? Page{404, "not found\n"} : page->second();
  } catch (const std::exception& error) {
    log::error("status page: {}", error.what());
    return {500, "internal fault\n"};
  }

  static MHD_Result answer(void* self, MHD_Connection* connection, const char* path, const char* method, const char*,
                           const char*, std::size_t*, void**) {
    Page page = static_cast<Daemon*>(self)->page_for(method, path);
    MHD_Response* response =
        ::MHD_create_response_from_buffer(page.body.size(), page.body.data(), MHD_RESPMEM_MUST_COPY);
    if (response == nullptr) return MHD_NO;
    ::MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, page.content_type.c_str());
    ::MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    const MHD_Result result = ::MHD_queue_response(connection, page.status, response);
    ::MHD_destroy_response(response);
    return result;
  }

  /// At its limit, libmicrohttpd accepts no more. Ending the oldest keeps idle clients from locking a probe out.
  static void track_client(void* self, MHD_Connection* connection, void**, MHD_ConnectionNotificationCode event) {
    std::deque<MHD_Connection*>& clients = static_cast<Daemon*>(self)->clients_;
    if (event != MHD_CONNECTION_NOTIFY_STARTED) {
      std::erase(clients, connection);
      return;
    }
    clients.push_back(connection);
    if (clients.size() <= most_clients) return;
    ::shutdown(::MHD_get_connection_info(clients.front(), MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, SHUT_RDWR);
    clients.pop_front();
  }

  const Pages pages_;
  std::string address_;
  /// The oldest first. Only the server's thread touches it.
  std::deque<MHD_Connection*> clients_;
  MHD_Daemon* daemon_ = nullptr;
};

StatusServer::StatusServer(const std::string& address, Pages pages)
    : daemon_(std::make_unique<Daemon>(address, std::move(pages))) {}

StatusServer::~StatusServer() = default;

const std::string& StatusServer::address() const { return daemon_->address(); }

}  // namespace koord::net
