#pragma once

#include "rpc/nri/client.hpp"
#include "rpc/proxy/server.hpp"

namespace koord::hook_server {

/// Each part that is absent or empty is not served.
struct Settings {
  hook::DaemonSettings daemon;
  std::optional<nri::ClientSettings> nri;
  std::optional<proxy::ServerSettings> proxy;
  std::string status_address;
};

/// All of `hook serve`: it returns after SIGTERM or SIGINT. Call it before any thread is started.
/// `launcher` is the link to the runtime that launched us, if one did. It takes the place of `settings.nri`, and the
/// daemon ends with it.
void serve(Settings settings, hook::Sources sources, std::unique_ptr<nri::Link> launcher);

}  // namespace koord::hook_server
