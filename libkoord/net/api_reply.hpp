#pragma once

#include <string>

#include "net/api_client.hpp"

/// The bodies of the API server's replies. One that is not as expected throws a could-not-run Error, which names `url`
/// and quotes nothing of the body.
namespace koord::net {

doc::Document decode_object_reply(const std::string& body, const Url& url);

/// Hands over the items of one page of a list, and returns the token of the next page, if there is one.
/// `kind` is that of the items, or empty for any.
std::string decode_page_reply(const std::string& body, const Url& url, std::string_view kind, const OnItem& on_item);

/// Hands over the changes of a watch, and moves `version` on past each. An event that reports an error is an ApiError.
void decode_watch_reply(const std::string& body, const Url& url, std::string& version, const OnChange& on_change);

/// The message of a Status object. Empty for any other body, such as a proxy's page, which may hold anything.
std::string status_message_in(const std::string& body);

Error unexpected_reply(const Url& url, std::string_view reason);

}  // namespace koord::net
