#pragma once

#include "hook/daemon/daemon.hpp"
#include "nri.pb.h"
#include "rpc/nri/request_decoder.hpp"

namespace koord::nri {

struct Answer {
  /// gRPC's numbers, which ttrpc shares.
  enum class Code { ok = 0, unknown = 2, invalid_argument = 3, unimplemented = 12 };

  Code code = Code::ok;
  std::string bytes;  // the response, or what went wrong
};

/// Answers the calls of one NRI link: bytes in, bytes out.
class Plugin {
 public:
  explicit Plugin(hook::Daemon& daemon) : daemon_(daemon) {}

  Answer answer(std::string_view method, std::string_view payload);

  bool is_synchronized() const { return is_synchronized_; }
  const std::string& runtime() const { return runtime_; }

 private:
  Answer configure(std::string_view payload);
  Answer synchronize(std::string_view payload);
  std::vector<hook::RunningPod> take_running_pods();

  hook::Daemon& daemon_;
  RequestDecoder<wire::StateChangeEvent> changes_;
  RequestDecoder<wire::EventRequest> requests_;
  std::string runtime_;
  bool is_synchronized_ = false;
  bool has_warned_ = false;
  std::map<std::string, hook::RunningPod> listed_pods_;  // by sandbox id, while Synchronize comes in parts
  std::set<std::string> running_sandboxes_;
};

}  // namespace koord::nri
