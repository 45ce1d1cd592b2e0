#include <cstdlib>
#include <thread>

#include "base/log.hpp"
#include "device-plugin/sampler.hpp"
#include "health/reports/reports.hpp"
#include "net/status_server.hpp"
#include "rpc/device_plugin/kubelet_link.hpp"

namespace koord::device_plugin {
namespace {

struct Options {
  Offer offer;
  health::MonitorOptions monitor;
  std::string status_address;
};

std::string metrics_text(const Sampler::Latest& latest, bool watched, std::uint64_t registrations) {
  Output out = Output::to_memory();
  if (latest.report) health::write_prometheus(out, *latest.report);
  const auto add = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    out.print(
        "# HELP koordctl_device_plugin_{0} {1}\n# TYPE koordctl_device_plugin_{0} {2}\nkoordctl_device_plugin_{0} "
        "{3}\n",
        name, help, name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("healthy", "1 while the devices are Healthy.", latest.healthy);
  add("watched", "1 while the kubelet is watching the devices.", watched);
  add("registrations_total", "Registrations with the kubelet.", registrations);
  return out.take();
}

/// These tell of the plugin, not of the node: restarting the plugin would not cure a node.
net::StatusServer::Pages status_pages(const Sampler& sampler, const Rpc& rpc, const KubeletLink& link) {
  const auto page = [](bool good, const char* otherwise) {
    return good ? net::Page{200, "ok\n"} : net::Page{503, otherwise};
  };
  return {
      {"/healthz", [&, page] { return page(!sampler.latest().is_overdue, "the sweeps have stopped\n"); }},
      {"/readyz", [&, page] { return page(rpc.watchers() > 0, "the kubelet is not watching\n"); }},
      {"/metrics",
       [&] { return net::Page{200, metrics_text(sampler.latest(), rpc.watchers() > 0, link.registrations())}; }},
  };
}

ExitCode serve(Options& options) {
  options.offer.complete(options.monitor.root);
  Sampler sampler(options.monitor);
  const StopSignals stop(StopSignals::Hangup::ignored);
  log::show_timestamps();

  Rpc rpc(options.offer);
  rpc.set_healthy(sampler.latest().healthy);
  KubeletLink link(options.offer, rpc);
  std::optional<net::StatusServer> status;
  if (!options.status_address.empty()) {
    status.emplace(options.status_address, status_pages(sampler, rpc, link));
    log::info("serving /healthz, /readyz and /metrics on {}", status->address());
  }
  log::info("offering {} of {} on {}", options.offer.devices, options.offer.resource_name, options.offer.socket_path());
  link.claim_socket();
  const std::jthread sampling([&] { sampler.run_until(stop, rpc); });
  link.run_until(stop);
  log::info("stopping");
  return ExitCode::good;
}

void define_serve(cli::Command command, Options& options) {
  command.option("--resource-name", "NAME", options.offer.resource_name, "What pods request");
  command.option("--devices", "N", options.offer.devices, "How many containers can request it at once");
  command.option("--plugin-dir", "DIR", options.offer.directory,
                 "The kubelet's (default: /var/lib/kubelet/device-plugins)");
  command.option("--socket", "NAME", options.offer.socket_name, "Our socket there (default: from the resource's name)");
  command.option("--status-address", "[IP:]PORT", options.status_address, "Serve /healthz, /readyz and /metrics here");
  options.monitor.add_flags(command);
  command.action([&] { return serve(options); });
}

}  // namespace
}  // namespace koord::device_plugin

int main(int argc, char** argv) {
  using namespace koord;
  device_plugin::Options options;
  // Checks that missed their deadline may still be running, so nothing is torn down under them.
  std::_Exit(cli::run(
      argc, argv, "koordctl device-plugin", "Advertise a node's health to kubelet as a resource",
      [&](cli::Command command) { define_serve(command.subcommand("serve", "Run the device plugin"), options); }));
}
