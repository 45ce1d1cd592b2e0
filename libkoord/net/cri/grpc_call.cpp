// The headers and the framing are those of gRPC's doc/PROTOCOL-HTTP2.md.

#include "net/cri/grpc_call.hpp"

#include <arpa/inet.h>
#include <nghttp2/nghttp2.h>
#include <poll.h>
#include <sys/socket.h>

#include <memory>

#include "base/text.hpp"
#include "net/unix_socket.hpp"

namespace koord::net {
namespace {

/// A byte that says "not compressed", and the length.
constexpr std::size_t grpc_prefix_size = 5;
constexpr std::size_t longest_grpc_reply = 4 << 20;

/// What nghttp2's callbacks share.
struct GrpcExchange {
  std::string unsent;
  std::string received;
  std::optional<std::int64_t> code;
  std::string error;
  bool is_over = false;
};

GrpcExchange& exchange_at(void* pointer) { return *static_cast<GrpcExchange*>(pointer); }

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

ssize_t give_request_body(nghttp2_session*, std::int32_t, std::uint8_t* buffer, std::size_t size, std::uint32_t* flags,
                          nghttp2_data_source*, void* exchange) {
  std::string& unsent = exchange_at(exchange).unsent;
  const std::size_t count = unsent.copy(reinterpret_cast<char*>(buffer), size);
  unsent.erase(0, count);
  if (unsent.empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
  return static_cast<ssize_t>(count);
}

int take_reply_header(nghttp2_session*, const nghttp2_frame*, const std::uint8_t* name, std::size_t name_size,
                      const std::uint8_t* value, std::size_t value_size, std::uint8_t, void* exchange) {
  if (as_text(name, name_size) == "grpc-status") exchange_at(exchange).code = parse_integer(as_text(value, value_size));
  if (as_text(name, name_size) == "grpc-message") exchange_at(exchange).error = as_text(value, value_size);
  return 0;
}

int take_reply_body(nghttp2_session*, std::uint8_t, std::int32_t, const std::uint8_t* bytes, std::size_t size,
                    void* exchange) {
  std::string& received = exchange_at(exchange).received;
  received += as_text(bytes, size);
  return received.size() <= longest_grpc_reply ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
}

int note_end_of_stream(nghttp2_session*, std::int32_t, std::uint32_t, void* exchange) {
  exchange_at(exchange).is_over = true;
  return 0;
}

using Http2Session = std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)>;

Http2Session start_http2_session(GrpcExchange& exchange) {
  nghttp2_session_callbacks* callbacks = nullptr;
  if (nghttp2_session_callbacks_new(&callbacks) != 0) throw std::bad_alloc();
  nghttp2_session_callbacks_set_on_header_callback(callbacks, take_reply_header);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, take_reply_body);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, note_end_of_stream);
  nghttp2_session* session = nullptr;
  const int failure = nghttp2_session_client_new(&session, callbacks, &exchange);
  nghttp2_session_callbacks_del(callbacks);
  if (failure != 0) throw std::bad_alloc();
  return {session, nghttp2_session_del};
}

void submit_grpc_request(nghttp2_session* session, std::string_view method) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  const auto header = [&](std::string_view name, std::string_view value) {
    return nghttp2_nv{bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
  };
  const nghttp2_nv headers[] = {header(":method", "POST"),
                                header(":scheme", "http"),
                                header(":path", method),
                                header(":authority", "localhost"),
                                header("content-type", "application/grpc"),
                                header("te", "trailers")};
  const nghttp2_data_provider body = {.read_callback = give_request_body};
  if (nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, nullptr, 0) != 0) throw std::bad_alloc();
  if (nghttp2_submit_request(session, nullptr, headers, std::size(headers), &body, nullptr) < 0) throw std::bad_alloc();
}

/// Sends what is due, and takes in what arrives next. Gives an errno, or 0.
int exchange_frames(nghttp2_session* session, const Descriptor& socket,
                    std::chrono::steady_clock::time_point deadline) {
  std::string frames;
  const std::uint8_t* part = nullptr;
  for (ssize_t size = 0; (size = nghttp2_session_mem_send(session, &part)) > 0;) frames += as_text(part, size);
  // So few bytes always fit into the socket's buffer.
  if (::send(socket.get(), frames.data(), frames.size(), MSG_NOSIGNAL) < 0) return ECONNRESET;
  if (nghttp2_session_want_read(session) == 0) return EPROTO;

  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd arrival = {.fd = socket.get(), .events = POLLIN};
  const int ready = left.count() > 0 ? ::poll(&arrival, 1, static_cast<int>(left.count())) : 0;
  if (ready == 0) return ETIMEDOUT;
  if (ready < 0) return errno == EINTR ? 0 : errno;
  std::uint8_t block[4096];
  const ssize_t size = ::read(socket.get(), block, sizeof block);
  if (size <= 0) return ECONNRESET;
  return nghttp2_session_mem_recv(session, block, size) < 0 ? EPROTO : 0;
}

}  // namespace

Expected<GrpcReply> call_grpc(const std::string& socket_path, std::string_view method, std::string_view request,
                              std::chrono::steady_clock::time_point deadline) {
  const Expected<Descriptor> socket = connect_to_socket(socket_path);
  if (!socket) return tl::unexpected(socket.error());
  const std::uint32_t length = htonl(static_cast<std::uint32_t>(request.size()));
  GrpcExchange exchange{.unsent = std::string(1, '\0')};
  exchange.unsent.append(reinterpret_cast<const char*>(&length), sizeof length).append(request);

  const Http2Session session = start_http2_session(exchange);
  submit_grpc_request(session.get(), method);
  while (!exchange.is_over) {
    const int failure = exchange_frames(session.get(), *socket, deadline);
    if (failure != 0) return system_error(socket_path, failure);
  }
  if (!exchange.code) return system_error(socket_path, EPROTO);
  return GrpcReply{static_cast<int>(*exchange.code), std::move(exchange.error),
                   exchange.received.erase(0, grpc_prefix_size)};
}

}  // namespace koord::net
