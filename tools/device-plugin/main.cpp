#include <cstdlib>

#include "health/monitor_options.hpp"
#include "rpc/device_plugin/serve.hpp"

namespace koord::device_plugin {
namespace {

void define_serve(cli::Command command, ServeOptions& options) {
  PluginOptions& plugin = options.plugin;
  command.option("--resource-name", "NAME", plugin.resource_name, "The resource that pods request");
  command.option("--devices", "N", plugin.devices, "How many containers can request it at once");
  command.option("--plugin-dir", "DIR", plugin.directory,
                 "The kubelet's directory for device plugins (default: /var/lib/kubelet/device-plugins)");
  command.option("--socket", "NAME", plugin.socket_name,
                 "The plugin's socket there (default: from the resource's name)");
  command.option("--status-address", "[IP:]PORT", options.status_address, "Serve /healthz, /readyz and /metrics here");
  health::add_monitor_options(command, options.monitor);
  command.examples({"koordctl device-plugin serve --status-address 9317"});
  command.action([&options] {
    serve(options);
    return ExitCode::good;
  });
}

}  // namespace
}  // namespace koord::device_plugin

int main(int argc, char** argv) {
  using namespace koord;
  device_plugin::ServeOptions options;
  // Checks that missed their deadline may still be running, so nothing is torn down under them.
  std::_Exit(cli::run(argc, argv, "koordctl device-plugin",
                      "Offer a node's health as a resource, so that pods avoid sick nodes", [&](cli::Command command) {
                        command.examples({"koordctl device-plugin serve"});
                        device_plugin::define_serve(command.subcommand("serve", "Run the device plugin"), options);
                      }));
}
