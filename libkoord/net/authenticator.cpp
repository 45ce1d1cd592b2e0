#include "net/authenticator.hpp"

#include <ctime>

#include "base/text.hpp"
#include "net/base64.hpp"
#include "net/small_file.hpp"

namespace koord::net {

void Authenticator::authenticate(Request& request) {
  request.credentials = endpoint_.impersonation;
  if (!endpoint_.url.is_https()) return;
  std::string_view scheme = "Bearer";
  if (endpoint_.exec) {
    const bool has_expired = issued_ && issued_->expiry && *issued_->expiry <= std::time(nullptr);
    if (!issued_ || has_expired) issued_ = run_exec_plugin(*endpoint_.exec, timeout_, cancelled_);
    last_token_ = issued_->token;
    request.tls.certificate = issued_->certificate;
    request.tls.key = issued_->key;
  } else if (!endpoint_.basic_authentication.empty()) {
    scheme = "Basic";
    last_token_ = to_base64(endpoint_.basic_authentication);
  } else {
    last_token_ = configured_token();
  }
  if (!last_token_.empty()) request.credentials.push_back(fmt::format("Authorization: {} {}", scheme, last_token_));
}

std::string Authenticator::without_token(std::string_view text) const {
  return last_token_.empty() ? std::string(text) : join(split(text, last_token_), "xxxxx");
}

std::string Authenticator::configured_token() const {
  if (endpoint_.token_file.empty()) return endpoint_.token;
  try {
    std::string token(trim(read_small_file(endpoint_.token_file)));
    if (token.empty()) throw Error::bad_input("the file is empty", {.file = endpoint_.token_file});
    return token;
  } catch (const Error& error) {
    if (!endpoint_.token.empty()) return endpoint_.token;
    throw Error::could_not_run(fmt::format("cannot read the token: {}", error.what()));
  }
}

}  // namespace koord::net
