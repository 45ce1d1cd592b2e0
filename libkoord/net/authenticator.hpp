#pragma once

#include <atomic>
#include <optional>

#include "net/endpoint.hpp"

namespace koord::net {

/// Puts an endpoint's credentials on requests, and keeps what its exec plugin has issued.
class Authenticator {
 public:
  /// `endpoint` and `cancelled` must outlive it. `timeout` is for the exec plugin.
  Authenticator(const Endpoint& endpoint, Duration timeout, const std::atomic<bool>& cancelled)
      : endpoint_(endpoint), timeout_(timeout), cancelled_(cancelled) {}

  /// Replaces the request's credentials with the current ones. Throws a could-not-run Error if they cannot be had.
  void authenticate(Request& request);
  /// Whether the plugin has issued a credential. After forget_issued() it runs again.
  bool has_issued() const { return issued_.has_value(); }
  void forget_issued() { issued_.reset(); }

  /// `text` without the token that was last sent, for a server that repeats it in its refusal.
  std::string without_token(std::string_view text) const;

 private:
  std::string configured_token() const;

  const Endpoint& endpoint_;
  Duration timeout_;
  const std::atomic<bool>& cancelled_;
  std::optional<Credential> issued_;
  std::string last_token_;
};

}  // namespace koord::net
