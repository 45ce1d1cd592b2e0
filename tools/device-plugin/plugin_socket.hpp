#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "base/system.hpp"

namespace koord::device_plugin {

/// Tells a file from the next one at its path, which may get the same inode.
using FileIdentity = std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>;
std::optional<FileIdentity> identity_of(const std::string& path);

/// The plugin's listening socket, at a path that the kubelet clears when it starts, and that a newer instance may take.
class PluginSocket {
 public:
  explicit PluginSocket(std::string path) : path_(std::move(path)) {}
  /// Removes the file only if it is still ours.
  ~PluginSocket();

  /// Listens, replacing any socket at the path.
  Expected<void> claim();
  bool is_ours() const { return identity_ && identity_ == identity_of(path_); }
  /// For poll(); negative before the first claim.
  int descriptor() const { return listener_.get(); }
  Descriptor accept();

 private:
  const std::string path_;
  Descriptor listener_;
  std::optional<FileIdentity> identity_;
};

/// An idle connection to another instance, by whose end we learn that it has stopped.
class Rival {
 public:
  /// Whoever listens at `path`, if anyone does.
  explicit Rival(const std::string& path);
  Rival() = default;

  bool is_running();

 private:
  Descriptor connection_;
};

}  // namespace koord::device_plugin
