#pragma once

#include <string>
#include <thread>

#include "base/file_stamp.hpp"
#include "hook/daemon/daemon.hpp"

namespace koord::proxy {

struct RegistrationSettings {
  std::string path;
  /// Our socket, as the proxy reaches it.
  std::string host_endpoint;
  bool proxy_fails_calls = false;
};

/// The file that tells koord-runtime-proxy of us. It follows Koordinator's pkg/runtimeproxy/config/config.go.
class Registration {
 public:
  /// Replaces only a registration of the same endpoint. Anything else at that path throws a could-not-run Error.
  /// If the disk is full, the file is written once there is room.
  Registration(RegistrationSettings settings, hook::Daemon& daemon);
  Registration(const Registration&) = delete;
  /// Removes the file, unless it has been replaced since, or the proxy is to fail calls while we are away.
  ~Registration();

 private:
  void write(const hook::DaemonSettings& daemon);
  void write_once_there_is_room(hook::Daemon& daemon, const std::stop_token& stop);

  const RegistrationSettings settings_;
  FileStamp written_;
  std::jthread retrying_;
};

}  // namespace koord::proxy
