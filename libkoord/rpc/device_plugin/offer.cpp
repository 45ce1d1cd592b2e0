#include "rpc/device_plugin/offer.hpp"

#include <fmt/core.h>
#include <sys/un.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::device_plugin {
namespace {

bool is_word(std::string_view text, std::string_view inner_marks, bool allows_capitals) {
  const auto is_plain = [&](char letter) {
    return std::isdigit(letter) || std::islower(letter) || (allows_capitals && std::isupper(letter));
  };
  const auto is_allowed = [&](char letter) {
    return letter > 0 && (is_plain(letter) || inner_marks.find(letter) != std::string_view::npos);
  };
  return !text.empty() && std::ranges::all_of(text, is_allowed) && is_plain(text.front()) && is_plain(text.back());
}

bool is_extended_resource_name(std::string_view name) {
  constexpr std::size_t longest_domain = 244, longest_name = 63;
  const std::vector<std::string_view> parts = split(name, "/");
  if (parts.size() != 2 || name.find("kubernetes.io/") != std::string_view::npos || name.starts_with("requests."))
    return false;
  const auto is_label = [](std::string_view label) { return is_word(label, "-", false); };
  return !parts[0].empty() && parts[0].size() <= longest_domain &&
         std::ranges::all_of(split(parts[0], "."), is_label) && parts[1].size() <= longest_name &&
         is_word(parts[1], "-_.", true);
}

/// How many devices fit in the largest message that the kubelet takes, all of them being "Unhealthy".
std::int64_t most_devices(std::int64_t wanted) {
  constexpr std::size_t largest_message = 4 << 20, bytes_besides_id = 15;
  std::int64_t count = 0;
  for (std::size_t bytes = 0; count < wanted; ++count) {
    if ((bytes += bytes_besides_id + Offer::device_id(count).size()) > largest_message) break;
  }
  return count;
}

}  // namespace

void Offer::complete(const std::string& root) {
  if (!is_extended_resource_name(resource_name)) {
    throw Error::bad_input(fmt::format("--resource-name: the kubelet would refuse \"{}\"", resource_name), {},
                           "write DOMAIN/NAME, with a lower-case domain outside kubernetes.io");
  }
  if (devices < 1) throw Error::bad_input("--devices must be at least 1");
  if (const std::int64_t most = most_devices(devices); most < devices) {
    throw Error::bad_input(
        fmt::format("--devices: a list of {} would exceed the 4 MiB that the kubelet takes", devices), {},
        fmt::format("at most {} fit", most));
  }
  if (directory.empty()) directory = host::Root(root).path("/var/lib/kubelet/device-plugins");
  if (socket_name.empty()) socket_name = join(split(resource_name, "/"), "_") + ".sock";
  if (socket_name.find('/') != std::string::npos || socket_name.starts_with('.') || socket_name == "kubelet.sock") {
    throw Error::bad_input(
        fmt::format("--socket: \"{}\" is not a name of our own in the plugin directory", socket_name));
  }
  for (const std::string& path : {socket_path(), kubelet_socket_path()}) {
    if (path.size() < sizeof(sockaddr_un::sun_path)) continue;
    throw Error::bad_input(fmt::format("{} is longer than the 107 bytes that a socket's path may have", path), {},
                           "shorten --socket or --plugin-dir");
  }
}

bool Offer::has_device(std::string_view id) const {
  const std::int64_t index = parse_integer(id.substr(id.find('-') + 1)).value_or(-1);
  return index >= 0 && index < devices && id == device_id(index);
}

}  // namespace koord::device_plugin
