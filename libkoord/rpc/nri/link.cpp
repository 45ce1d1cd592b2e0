#include "rpc/nri/link.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include "base/log.hpp"
#include "rpc/nri/messages.hpp"
#include "rpc/nri/plugin.hpp"

namespace koord::nri {
namespace {

constexpr std::string_view plugin_service = "nri.pkg.api.v1alpha1.Plugin";
constexpr char runtime_service[] = "nri.pkg.api.v1alpha1.Runtime";

[[noreturn]] void fail_with_errno() {
  throw Error::could_not_run(errno == EAGAIN ? "the runtime did not answer in time" : errno_text(errno));
}

std::shared_ptr<const wire::TtrpcRequest> decode_call(RequestDecoder<wire::TtrpcRequest>& decoder,
                                                      const ttrpc::Message& message) {
  std::shared_ptr<const wire::TtrpcRequest> call = decoder.decode(message.body);
  if (!call) throw Error::could_not_run("the runtime sent what is not a ttrpc request");
  return call;
}

std::string answer_call(Plugin& plugin, const wire::TtrpcRequest& call) {
  Answer answer = call.service() == plugin_service ? plugin.answer(call.method(), call.payload())
                                                   : Answer{Answer::Code::unimplemented, "there is no such service"};
  wire::TtrpcResponse response;
  if (answer.code == Answer::Code::ok) {
    response.set_payload(std::move(answer.bytes));
  } else {
    if (answer.code == Answer::Code::invalid_argument) log::error("NRI: {}: {}", call.method(), answer.bytes);
    response.mutable_status()->set_code(static_cast<int>(answer.code));
    response.mutable_status()->set_message(std::move(answer.bytes));
  }
  return response.SerializeAsString();
}

}  // namespace

Link::Link(Descriptor socket, const std::string& name, const std::string& index, Duration patience)
    : socket_(std::move(socket)) {
  ::fcntl(socket_.get(), F_SETFL, 0);
  ::fcntl(socket_.get(), F_SETFD, FD_CLOEXEC);
  set_timeout(SO_RCVTIMEO, patience);
  set_timeout(SO_SNDTIMEO, patience);
  wire::RegisterPluginRequest registration;
  registration.set_name(name);
  registration.set_index(index);
  wire::TtrpcRequest call;
  call.set_service(runtime_service);
  call.set_method("RegisterPlugin");
  call.set_payload(registration.SerializeAsString());
  send({ttrpc::Connection::calls_to_runtime, 1, ttrpc::Type::request, call.SerializeAsString()});
}

void Link::set_timeout(int option, Duration timeout) const {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const timeval value{.tv_sec = microseconds / 1'000'000, .tv_usec = microseconds % 1'000'000};
  ::setsockopt(socket_.get(), SOL_SOCKET, option, &value, sizeof value);
}

void Link::send(const ttrpc::Message& message) const {
  const std::string bytes = ttrpc::encode(message);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) rest.remove_prefix(count);
  }
}

ttrpc::Message Link::next_call() {
  if (peeked_) return *std::exchange(peeked_, std::nullopt);
  while (true) {
    while (std::optional<ttrpc::Message> message = decoder_.next()) {
      const bool is_to_us = message->connection == ttrpc::Connection::calls_to_plugin;
      if (is_to_us && message->type == ttrpc::Type::request) return std::move(*message);
      // Registering is the only call that we make.
      if (wire::TtrpcResponse reply; !is_to_us && reply.ParseFromString(message->body) && reply.status().code() != 0) {
        throw Error::could_not_run("the runtime refused the plugin: " + reply.status().message());
      }
    }
    char block[32 << 10];
    const ssize_t count = ::recv(socket_.get(), block, sizeof block, 0);
    if (count == 0) throw Error::could_not_run("the runtime closed the connection");
    if (count < 0 && errno != EINTR) fail_with_errno();
    if (count > 0) decoder_.feed({block, static_cast<std::size_t>(count)});
  }
}

PluginConfig Link::peek_config() {
  peeked_ = next_call();
  RequestDecoder<wire::TtrpcRequest> decoder;
  const auto call = decode_call(decoder, *peeked_);
  if (call->method() != "Configure") throw Error::could_not_run("the runtime's first call is not Configure");
  return config_of(call->payload());
}

void Link::serve(hook::Daemon& daemon) {
  Plugin plugin(daemon);
  RequestDecoder<wire::TtrpcRequest> decoder;
  // containerd 1.7.24 never synchronizes a plugin that it has launched.
  const bool is_launched = peeked_.has_value();
  bool is_up = false;
  while (true) {
    const ttrpc::Message call = next_call();
    const log::Patience patience = daemon.calls().log_patience();
    send({call.connection, call.stream, ttrpc::Type::response, answer_call(plugin, *decode_call(decoder, call))});
    if (is_up || (!is_launched && !plugin.is_synchronized())) continue;
    is_up = true;
    set_timeout(SO_RCVTIMEO, Duration::zero());
    ++daemon.counters().nri_connections;
    daemon.counters().nri_connected = 1;
    log::info("NRI: connected to {}", plugin.runtime());
    daemon.request_pass();
  }
}

void Link::hang_up() const { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace koord::nri
