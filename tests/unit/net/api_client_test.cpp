// What only a daemon does with the API client: write, and call again after a failure.

#include "net/api_client.hpp"

#include <doctest/doctest.h>
#include <sys/socket.h>

#include <atomic>
#include <thread>

#include "net/tcp_listener.hpp"

using namespace koord;

namespace {

/// Gives every request on the loopback the same answer, and counts them.
class FixedAnswerServer {
 public:
  explicit FixedAnswerServer(std::string answer) : answer_(std::move(answer)), thread_([this] { serve(); }) {}
  ~FixedAnswerServer() {
    ::shutdown(listener_.get(), SHUT_RDWR);
    thread_.join();
  }

  net::ApiClient client() const {
    return {{.url = *net::Url::parse("http://" + net::local_address_of(listener_))}, std::chrono::minutes(1)};
  }
  int requests() const { return requests_; }

 private:
  void serve() {
    while (const Descriptor connection{::accept(listener_.get(), nullptr, nullptr)}) {
      char block[4096];
      if (::recv(connection.get(), block, sizeof block, 0) > 0) ++requests_;
      ::send(connection.get(), answer_.data(), answer_.size(), MSG_NOSIGNAL);
    }
  }

  const std::string answer_;
  const Descriptor listener_ = net::listen_on_tcp("0");
  std::atomic<int> requests_ = 0;
  std::thread thread_;
};

}  // namespace

TEST_CASE("a server that names a long wait is not asked again within it") {
  const FixedAnswerServer server("HTTP/1.1 429 Busy\r\nRetry-After: 3000\r\nConnection: close\r\n\r\n");
  net::ApiClient client = server.client();
  for (int call = 0; call < 3; ++call) CHECK_THROWS_AS(client.get("/api"), net::ApiError);
  CHECK(server.requests() == 1);
}

TEST_CASE("a server that refuses for another reason is asked each time") {
  const FixedAnswerServer server("HTTP/1.1 403 No\r\nConnection: close\r\n\r\n");
  net::ApiClient client = server.client();
  for (int call = 0; call < 3; ++call) CHECK_THROWS_AS(client.get("/api"), net::ApiError);
  CHECK(server.requests() == 3);
}

TEST_CASE("a write whose connection is lost is not sent twice") {
  const FixedAnswerServer server("");
  CHECK_THROWS_AS(server.client().create("/api", "{}"), net::HttpError);
  CHECK(server.requests() == 1);
}
