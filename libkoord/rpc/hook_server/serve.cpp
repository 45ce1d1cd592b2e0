#include "rpc/hook_server/serve.hpp"

#include "base/log.hpp"
#include "base/stop_signals.hpp"
#include "net/status_server.hpp"

namespace koord::hook_server {
namespace {

net::Page probe_page(const std::string& fault) {
  return {.status = fault.empty() ? 200 : 503, .body = (fault.empty() ? "ok" : fault) + "\n"};
}

net::StatusServer::Pages status_pages(hook::Daemon& daemon, bool needs_nri) {
  const auto readiness = [&daemon, needs_nri] {
    const std::string fault = daemon.readiness_fault();
    const bool lacks_nri = needs_nri && daemon.counters().nri_connected == 0;
    return probe_page(fault.empty() && lacks_nri ? "NRI is not connected" : fault);
  };
  return {{"/metrics", [&daemon] { return net::Page{.body = daemon.counters().text()}; }},
          {"/healthz", [&daemon] { return probe_page(daemon.liveness_fault()); }},
          {"/readyz", readiness}};
}

}  // namespace

void serve(Settings settings, hook::Sources sources, std::unique_ptr<nri::Link> launcher) {
  const StopSignals stop(StopSignals::Hangup::ignored);
  settings.daemon.awaits_runtime = settings.nri && !launcher;
  hook::Daemon daemon(std::move(settings.daemon), std::move(sources));

  std::optional<net::StatusServer> status;
  if (!settings.status_address.empty()) {
    status.emplace(settings.status_address, status_pages(daemon, settings.nri || launcher));
    log::info("serving metrics on {}", status->address());
  }
  std::optional<proxy::Server> proxy_server;
  if (settings.proxy) proxy_server.emplace(*settings.proxy, daemon);

  daemon.start();
  std::optional<nri::Client> nri_client;
  if (launcher) {
    nri_client.emplace(std::move(launcher), daemon);
  } else if (settings.nri) {
    nri_client.emplace(*settings.nri, daemon);
  }
  stop.wait();
  log::info("stopping; what was set stays until koordctl hook undo");
}

}  // namespace koord::hook_server
