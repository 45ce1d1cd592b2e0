#pragma once

#include "base/file_stamp.hpp"
#include "base/system.hpp"

namespace koord::proxy {

/// Throws a could-not-run Error if a server answers on that Unix socket.
void require_no_server_at(const std::string& path);

/// A listening socket that blocks. What cannot be had throws an Error.
class Listener {
 public:
  /// A Unix socket admits only this user. It replaces a socket on which nobody listens, and no other file.
  Listener(const std::string& address, bool is_tcp);
  Listener(const Listener&) = delete;
  /// Removes the Unix socket, unless it has been replaced since.
  ~Listener();

  /// Waits for a connection, which does not block. Fails with EINVAL once shut_down() has been called.
  Expected<Descriptor> accept() const;
  /// From any thread.
  void shut_down() const;

 private:
  Descriptor socket_;
  std::string path_;  // empty for TCP
  FileStamp bound_;
};

}  // namespace koord::proxy
