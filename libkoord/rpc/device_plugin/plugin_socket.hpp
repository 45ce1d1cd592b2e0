#pragma once

#include "base/file_stamp.hpp"
#include "base/system.hpp"

namespace koord::device_plugin {

/// The plugin's listening socket, at a path that the kubelet clears when it starts, and that a newer instance may take.
class PluginSocket {
 public:
  explicit PluginSocket(std::string path) : path_(std::move(path)) {}
  /// Removes the file only if it is still ours.
  ~PluginSocket();

  /// Listens, replacing any socket at the path in one step.
  Expected<void> claim();
  bool is_ours() const { return stamp_.exists() && stamp_ == FileStamp::of(path_); }
  /// For poll(); negative before the first claim.
  int descriptor() const { return listener_.get(); }
  Descriptor accept();

 private:
  const std::string path_;
  Descriptor listener_;
  FileStamp stamp_;
};

/// An idle connection to another instance, by whose end we learn that it has stopped.
class OtherInstance {
 public:
  /// Whoever listens at `path`, if anyone does.
  explicit OtherInstance(const std::string& path);
  OtherInstance() = default;

  bool is_running();

 private:
  Descriptor connection_;
};

}  // namespace koord::device_plugin
