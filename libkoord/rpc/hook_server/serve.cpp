#include "rpc/hook_server/serve.hpp"

#include "base/log.hpp"
#include "base/stop_signals.hpp"
#include "net/status_server.hpp"

namespace koord::hook_server {
namespace {

/// A line for each fault, or else "ok", and then one for each notice.
net::Page probe_page(const hook::Troubles::Report& report) {
  net::Page page{.status = report.faults.empty() ? 200 : 503, .body = report.faults.empty() ? "ok\n" : ""};
  for (const std::string& fault : report.faults) page.body += fault + "\n";
  for (const std::string& notice : report.notices) page.body += "notice: " + notice + "\n";
  return page;
}

net::StatusServer::Pages status_pages(hook::Daemon& daemon, bool needs_nri) {
  const auto liveness = [&daemon] {
    const std::string fault = daemon.liveness_fault();
    return fault.empty() ? probe_page({}) : probe_page({.faults = {fault}});
  };
  const auto readiness = [&daemon, needs_nri] {
    hook::Troubles::Report report = daemon.readiness();
    if (needs_nri && daemon.counters().nri_connected == 0) report.faults.emplace_back("NRI is not connected");
    return probe_page(report);
  };
  return {{"/metrics", [&daemon] { return net::Page{.body = daemon.counters().text()}; }},
          {"/healthz", liveness},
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
