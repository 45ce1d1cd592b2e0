#pragma once

#include <optional>
#include <string>

namespace koord::net {

/// The certificate authorities that this machine trusts, for a server whose own authority is not given.
///
/// They are looked for as kubectl does (Go's crypto/x509/root_linux.go). The paths that libcurl was built with would
/// not do, as the portable build brings its libcurl to any distribution.
struct SystemAuthorities {
  std::optional<std::string> file;
  /// With colons between. OpenSSL finds in them only the certificates that `openssl rehash` has linked.
  std::string directories;

  static SystemAuthorities find();
};

}  // namespace koord::net
