#include "rpc/device_plugin/serve.hpp"

#include <thread>

#include "base/file_guard.hpp"
#include "base/log.hpp"
#include "base/prometheus.hpp"
#include "health/reports/reports.hpp"
#include "net/status_server.hpp"
#include "rpc/device_plugin/device_health.hpp"
#include "rpc/device_plugin/kubelet_link.hpp"

namespace koord::device_plugin {
namespace {

std::string metrics_text(const DeviceHealth& devices, const PluginService& service, const KubeletLink& link) {
  const DeviceHealth::Latest latest = devices.latest();
  Output out = Output::to_memory();
  if (latest.report) health::write_prometheus(out, *latest.report);
  PrometheusWriter metrics(out, "koordctl_device_plugin_");
  metrics.metric("healthy", "1 while the devices are Healthy.", latest.is_healthy);
  metrics.metric("watched", "1 while the kubelet is watching the devices.", service.is_watched());
  metrics.metric("registrations_total", "Registrations with the kubelet.", link.registrations());
  return out.take();
}

/// Without a state, a restart would make the devices of a sick node Healthy.
health::MonitorOptions with_default_state(health::MonitorOptions monitor, const PluginOptions& plugin) {
  if (!monitor.state_path.empty()) return monitor;
  const bool is_usual_resource = plugin.resource_name == PluginOptions().resource_name;
  const std::string name = is_usual_resource ? "device-plugin" : "device-plugin-" + plugin.socket_name;
  monitor.state_path = host::Root(monitor.root).path("/run/koordctl/" + name + ".json");
  return monitor;
}

net::Page probe_page(bool is_good, const char* otherwise) {
  return is_good ? net::Page{200, "ok\n"} : net::Page{503, otherwise};
}

/// The probes tell of the plugin, not of the node: restarting the plugin would not cure a node.
net::StatusServer::Pages status_pages(const DeviceHealth& devices, const PluginService& service,
                                      const KubeletLink& link) {
  return {
      {"/healthz", [&] { return probe_page(!devices.latest().is_overdue, "the sweeps have stopped\n"); }},
      {"/readyz", [&] { return probe_page(service.is_watched(), "the kubelet is not watching\n"); }},
      {"/metrics", [&] { return net::Page{200, metrics_text(devices, service, link)}; }},
  };
}

}  // namespace

void serve(const ServeOptions& options) {
  const PluginOptions plugin = options.plugin.completed(options.monitor.root);
  // So that --state cannot name either socket, even before it exists.
  file_guard::add_output(plugin.socket_path());
  file_guard::add_output(plugin.kubelet_socket_path());
  DeviceHealth devices(with_default_state(options.monitor, plugin));
  const StopSignals stop(StopSignals::Hangup::ignored);
  log::show_timestamps();

  PluginService service(plugin);
  service.set_healthy(devices.latest().is_healthy);
  KubeletLink link(plugin, service);
  std::optional<net::StatusServer> status;
  if (!options.status_address.empty()) {
    status.emplace(options.status_address, status_pages(devices, service, link));
    log::info("serving /healthz, /readyz and /metrics on {}", status->address());
  }
  log::info("offering {} of {} on {}", plugin.devices, plugin.resource_name, plugin.socket_path());
  link.claim_socket();
  const std::jthread sweeps([&] { devices.run_until(stop, service); });
  link.run_until(stop);
  log::info("stopping");
}

}  // namespace koord::device_plugin
