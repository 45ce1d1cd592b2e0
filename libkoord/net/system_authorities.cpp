#include "net/system_authorities.hpp"

#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace koord::net {
namespace {

/// An empty variable counts as unset.
std::optional<std::string> variable_if_set(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::vector<std::string> candidate_bundles() {
  if (const std::optional<std::string> chosen = variable_if_set("SSL_CERT_FILE")) return {*chosen};
  return {
      "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
      "/etc/pki/tls/certs/ca-bundle.crt",                   // RHEL, Amazon Linux
      "/etc/ssl/ca-bundle.pem",                             // SUSE
      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
      "/etc/ssl/cert.pem",                                  // Alpine
  };
}

}  // namespace

SystemAuthorities SystemAuthorities::find() {
  SystemAuthorities found{.directories = variable_if_set("SSL_CERT_DIR").value_or("/etc/ssl/certs:/etc/pki/tls/certs")};
  for (const std::string& bundle : candidate_bundles()) {
    if (::access(bundle.c_str(), R_OK) != 0) continue;
    found.file = bundle;
    break;
  }
  return found;
}

}  // namespace koord::net
