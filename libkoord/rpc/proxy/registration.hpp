#pragma once

#include <string>

#include "base/file_stamp.hpp"
#include "hook/daemon/settings.hpp"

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
  Registration(RegistrationSettings settings, const hook::DaemonSettings& daemon);
  Registration(const Registration&) = delete;
  /// Removes the file, unless it has been replaced since, or the proxy is to fail calls while we are away.
  ~Registration();

 private:
  const RegistrationSettings settings_;
  FileStamp written_;
};

}  // namespace koord::proxy
