#include "rpc/device_plugin/plugin_options.hpp"

#include <fmt/core.h>
#include <sys/un.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::device_plugin {
namespace {

/// The kubelet has this path built in, whatever its --root-dir.
constexpr std::string_view kubelet_plugin_directory = "/var/lib/kubelet/device-plugins";

/// Letters and digits, with `punctuation` allowed except at the ends.
bool is_name_part(std::string_view text, std::string_view punctuation, bool allows_capitals) {
  const auto is_plain = [&](unsigned char letter) {
    return std::isdigit(letter) || std::islower(letter) || (allows_capitals && std::isupper(letter));
  };
  const auto is_allowed = [&](char letter) {
    return is_plain(letter) || punctuation.find(letter) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_allowed) && is_plain(text.front()) && is_plain(text.back());
}

/// IsExtendedResourceName in pkg/apis/core/v1/helper/helpers.go.
bool is_extended_resource_name(std::string_view name) {
  constexpr std::size_t longest_domain = 244;  // with "requests." before it, it must be a DNS subdomain
  constexpr std::size_t longest_name = 63;
  if (name.find("kubernetes.io/") != std::string_view::npos || name.starts_with("requests.")) return false;
  const std::vector<std::string_view> parts = split(name, "/");
  if (parts.size() != 2 || parts[0].empty()) return false;
  const auto is_dns_label = [](std::string_view label) { return is_name_part(label, "-", false); };
  return parts[0].size() <= longest_domain && std::ranges::all_of(split(parts[0], "."), is_dns_label) &&
         parts[1].size() <= longest_name && is_name_part(parts[1], "-_.", true);
}

/// How many of the devices fit in the largest message that the kubelet takes, all of them being "Unhealthy".
std::int64_t devices_that_fit(std::int64_t wanted) {
  constexpr std::size_t largest_message = 4 << 20;
  constexpr std::size_t bytes_besides_id = 15;
  std::size_t bytes = 0;
  for (std::int64_t count = 0; count < wanted; ++count) {
    bytes += bytes_besides_id + PluginOptions::device_id(count).size();
    if (bytes > largest_message) return count;
  }
  return wanted;
}

void validate_resource(const PluginOptions& options) {
  if (!is_extended_resource_name(options.resource_name)) {
    throw Error::bad_input(fmt::format("--resource-name: the kubelet would refuse \"{}\"", options.resource_name), {},
                           "write DOMAIN/NAME, with a lower-case domain outside kubernetes.io");
  }
  if (options.devices < 1) throw Error::bad_input("--devices must be at least 1");
  if (const std::int64_t most = devices_that_fit(options.devices); most < options.devices) {
    throw Error::bad_input(
        fmt::format("--devices: a list of {} would exceed the 4 MiB that the kubelet takes", options.devices), {},
        fmt::format("at most {} fit", most));
  }
}

void validate_socket(const PluginOptions& options) {
  const std::string& name = options.socket_name;
  if (name.find('/') != std::string::npos || name.starts_with('.') || name == "kubelet.sock") {
    throw Error::bad_input(fmt::format("--socket: \"{}\" is not a name of our own in the plugin directory", name));
  }
  const auto require_short = [](const std::string& path, std::string hint) {
    if (path.size() < sizeof(sockaddr_un::sun_path)) return;
    throw Error::bad_input(path + " is longer than the 107 bytes that a socket's path may have", {}, std::move(hint));
  };
  // In a container, our path to the socket may be shorter than the kubelet's.
  require_short(fmt::format("{}/{}", kubelet_plugin_directory, name), "give a shorter name with --socket");
  require_short(options.socket_path(), "shorten --socket or --plugin-dir");
  require_short(options.kubelet_socket_path(), "shorten --plugin-dir");
}

}  // namespace

PluginOptions PluginOptions::completed(const std::string& root) const {
  validate_resource(*this);
  PluginOptions whole = *this;
  if (directory.empty()) whole.directory = host::Root(root).path(kubelet_plugin_directory);
  if (socket_name.empty()) whole.socket_name = default_socket_name();
  validate_socket(whole);
  return whole;
}

std::string PluginOptions::default_socket_name() const { return join(split(resource_name, "/"), "_") + ".sock"; }

bool PluginOptions::has_device(std::string_view id) const {
  const std::int64_t index = parse_integer(id.substr(id.find('-') + 1)).value_or(-1);
  return index >= 0 && index < devices && id == device_id(index);
}

}  // namespace koord::device_plugin
