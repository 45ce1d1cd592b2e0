// On gRPC's C interface, as the C++ one would load all of protobuf beside the lite library that the daemon has.

#include "hook/serve/grpc_server.hpp"

#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_posix.h>
#include <grpc/grpc_security.h>

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace koord::hook {
namespace {

std::string_view text_of(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

/// Each step starts one operation, whose end brings the call back from the queue.
class Call {
 public:
  Call(grpc_server* server, grpc_completion_queue* queue) {
    grpc_call_details_init(&details_);
    grpc_metadata_array_init(&metadata_);
    grpc_server_request_call(server, &call_, &details_, &metadata_, queue, queue, this);
  }
  Call(const Call&) = delete;

  ~Call() {
    grpc_byte_buffer_destroy(request_);
    grpc_byte_buffer_destroy(reply_);
    grpc_slice_unref(answer_);
    grpc_metadata_array_destroy(&metadata_);
    grpc_call_details_destroy(&details_);
    if (call_ != nullptr) grpc_call_unref(call_);
  }

  enum class Step { arriving, reading, replying };
  Step step() const { return step_; }

  void read() {
    grpc_op receive{.op = GRPC_OP_RECV_MESSAGE};
    receive.data.recv_message.recv_message = &request_;
    step_ = Step::reading;
    grpc_call_start_batch(call_, &receive, 1, this, nullptr);
  }

  void reply(const GrpcServer::Handler& handler) {
    const Answer answer = ask(handler);
    answer_ = grpc_slice_from_copied_buffer(answer.bytes.data(), answer.bytes.size());
    std::vector<grpc_op> batch = {{.op = GRPC_OP_SEND_INITIAL_METADATA},
                                  {.op = GRPC_OP_RECV_CLOSE_ON_SERVER},
                                  {.op = GRPC_OP_SEND_STATUS_FROM_SERVER}};
    batch[0].data.send_initial_metadata = {};
    batch[1].data.recv_close_on_server.cancelled = &is_cancelled_;
    batch[2].data.send_status_from_server = {.status = static_cast<grpc_status_code>(answer.status),
                                             .status_details = answer.status == CallStatus::ok ? nullptr : &answer_};
    if (answer.status == CallStatus::ok) {
      reply_ = grpc_raw_byte_buffer_create(&answer_, 1);
      batch.emplace_back(grpc_op{.op = GRPC_OP_SEND_MESSAGE}).data.send_message.send_message = reply_;
    }
    step_ = Step::replying;
    grpc_call_start_batch(call_, batch.data(), batch.size(), this, nullptr);
  }

 private:
  Answer ask(const GrpcServer::Handler& handler) const {
    grpc_byte_buffer_reader reader;
    if (request_ == nullptr || grpc_byte_buffer_reader_init(&reader, request_) == 0) {
      return {CallStatus::malformed, "there is no request"};
    }
    const grpc_slice bytes = grpc_byte_buffer_reader_readall(&reader);
    grpc_byte_buffer_reader_destroy(&reader);
    Answer answer = handler(text_of(details_.method), text_of(bytes));
    grpc_slice_unref(bytes);
    return answer;
  }

  Step step_ = Step::arriving;
  grpc_call* call_ = nullptr;
  grpc_call_details details_;
  grpc_metadata_array metadata_;
  grpc_byte_buffer* request_ = nullptr;
  grpc_byte_buffer* reply_ = nullptr;
  grpc_slice answer_ = grpc_empty_slice();
  int is_cancelled_ = 0;
};

class Server final : public GrpcServer {
 public:
  explicit Server(Handler handler) : handler_(std::move(handler)) {
    grpc_init();
    queue_ = grpc_completion_queue_create_for_next(nullptr);
    server_ = grpc_server_create(nullptr, nullptr);
    grpc_server_register_completion_queue(server_, queue_, nullptr);
    grpc_server_start(server_);
    new Call(server_, queue_);
    thread_ = std::thread([this] { run(); });
  }

  ~Server() override {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    grpc_server_shutdown_and_notify(server_, queue_, nullptr);
    grpc_server_cancel_all_calls(server_);
    grpc_completion_queue_shutdown(queue_);
    lock.unlock();
    thread_.join();
    grpc_server_destroy(server_);
    grpc_completion_queue_destroy(queue_);
    grpc_shutdown_blocking();
  }

  void serve(Descriptor connection) override {
    grpc_server_credentials* credentials = grpc_insecure_server_credentials_create();
    grpc_server_add_channel_from_fd(server_, connection.release(), credentials);
    grpc_server_credentials_release(credentials);
  }

 private:
  void run() {
    while (true) {
      const grpc_event event = grpc_completion_queue_next(queue_, gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
      if (event.type == GRPC_QUEUE_SHUTDOWN) return;
      auto* call = static_cast<Call*>(event.tag);
      const std::scoped_lock lock(mutex_);
      if (is_stopping_ || call->step() == Call::Step::replying) {
        delete call;
      } else if (call->step() == Call::Step::reading) {
        call->reply(handler_);
      } else {
        new Call(server_, queue_);
        event.success != 0 ? call->read() : delete call;
      }
    }
  }

  const Handler handler_;
  grpc_completion_queue* queue_ = nullptr;
  grpc_server* server_ = nullptr;
  std::mutex mutex_;  // nothing may be started once the queue is shut down
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace

GrpcServer* koord_make_grpc_server(GrpcServer::Handler handler) { return new Server(std::move(handler)); }

}  // namespace koord::hook
