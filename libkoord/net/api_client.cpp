#include "net/api_client.hpp"

#include <fmt/core.h>

#include <atomic>
#include <ctime>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "net/exec_plugin.hpp"
#include "net/small_file.hpp"
#include "net/url.hpp"

namespace koord::net {

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::string without_query(const std::string& url) { return url.substr(0, url.find('?')); }

std::string with_query(const std::string& path, const std::string& query) {
  return path + (path.find('?') == std::string::npos ? "?" : "&") + query;
}

/// The API server explains itself in a Status object, and the kubelet in a line of text.
std::string explanation_in(const std::string& body) try {
  return doc::parse_json(body, "reply").root()["message"].text();
} catch (const Error&) {
  return std::string(trim(std::string_view(body).substr(0, std::min<std::size_t>(body.find('\n'), 300))));
}

[[noreturn]] void refuse(const Request& request, const Response& response) {
  const auto [meaning, hint] = [&]() -> std::pair<std::string_view, std::string> {
    switch (response.status) {
      case 401: return {" Unauthorized", "the credentials are missing, wrong or expired"};
      case 403: return {" Forbidden", "a role must grant this: see koordctl-kubernetes(7)"};
      case 404: return {" Not Found", ""};
      case 409: return {" Conflict", "someone else changed or created the object first"};
      case 410: return {" Gone", "the list took so long that the server forgot its start: try again"};
      case 429: return {" Too Many Requests", "the server is overloaded: try later, or raise --kube-timeout"};
      default: return {"", ""};
    }
  }();
  std::string message =
      fmt::format("{} {}: {}{}", request.method, without_query(request.url), response.status, meaning);
  if (const std::string reason = explanation_in(response.body); !reason.empty() && reason != trim(meaning)) {
    message += ": " + reason;
  }
  throw ApiError(response.status, message, hint);
}

[[noreturn]] void refuse_reply(const std::string& url, const std::string& reason) {
  throw Error::could_not_run(fmt::format("{}: unexpected reply: {}", without_query(url), reason),
                             "is this a Kubernetes server?");
}

doc::Document decode_object(const std::string& body, const std::string& url) try {
  doc::Document object = doc::parse_json(body, without_query(url));
  object.root().members();
  return object;
} catch (const Error& error) {
  refuse_reply(url, error.message());
}

/// Returns the token of the next page, if there is one.
std::string decode_page(const std::string& body, const std::string& url, const OnItem& on_item) {
  if (!trim(body).starts_with('{')) refuse_reply(url, "not a JSON object");
  std::string next;
  bool is_list = false, in_callback = false;
  const auto on_document = [&](const doc::Field& list) {
    is_list = list["kind"].string("").ends_with("List");
    next = list["metadata"]["continue"].text();
  };
  const auto forward = [&](const doc::Field& item) {
    in_callback = true;
    on_item(item);
    in_callback = false;
  };
  try {
    doc::read_text_stream(body, without_query(url), {on_document, forward, "managedFields"});
  } catch (const Error& error) {
    if (in_callback) throw;
    refuse_reply(url, error.message());
  }
  // Otherwise any JSON at all would pass for "there are no pods".
  if (!is_list) refuse_reply(url, "not a list");
  return next;
}

}  // namespace

class ApiClient::Session {
 public:
  Session(Endpoint endpoint, Duration timeout) : endpoint(std::move(endpoint)), timeout_(timeout) {}

  std::string call(const std::string& method, const std::string& path, const std::string& content_type = {},
                   const std::string& body = {}) {
    const std::lock_guard lock(turn_);
    Request plain{method,   endpoint.url + path, {"Accept: application/json"}, body, endpoint.tls,
                  timeout_, endpoint.proxy};
    if (!content_type.empty()) plain.headers.push_back("Content-Type: " + content_type);
    bool may_renew = issued_.has_value();
    Request request = authenticated(plain);
    const Clock::time_point deadline = Clock::now() + timeout_;
    while (true) {
      Response response = http_.send(request);
      if (response.ok()) return std::move(response.body);
      const Duration pause = std::max<Duration>(response.retry_after, 1s);
      if (response.status == 401) issued_.reset();
      if (response.status == 401 && std::exchange(may_renew, false)) {
        request = authenticated(plain);
      } else if (response.status == 429 && Clock::now() + pause < deadline) {
        for (const auto end = Clock::now() + pause; Clock::now() < end && !cancelled_;)
          std::this_thread::sleep_for(50ms);
        request.timeout = deadline - Clock::now();
      } else {
        refuse(request, response);
      }
    }
  }

  doc::Document call_for_object(const std::string& method, const std::string& path,
                                const std::string& content_type = {}, const std::string& body = {}) {
    return decode_object(call(method, path, content_type, body), endpoint.url + path);
  }

  std::string call_for_page(const std::string& path, const OnItem& on_item) {
    return decode_page(call("GET", path), endpoint.url + path, on_item);
  }

  void cancel() {
    cancelled_ = true;
    http_.cancel();
  }

  const Endpoint endpoint;

 private:
  Request authenticated(Request request) {
    request.headers.insert(request.headers.end(), endpoint.impersonation.begin(), endpoint.impersonation.end());
    if (!endpoint.url.starts_with("https://")) return request;
    std::string token = endpoint.token;
    if (!endpoint.token_file.empty()) token = token_from_file();
    if (endpoint.exec) {
      if (!issued_ || (issued_->expiry && *issued_->expiry <= std::time(nullptr))) {
        issued_ = run_exec_plugin(*endpoint.exec, timeout_);
      }
      token = issued_->token;
      request.tls.certificate = issued_->certificate;
      request.tls.key = issued_->key;
    }
    if (!token.empty()) request.headers.push_back("Authorization: Bearer " + token);
    return request;
  }

  std::string token_from_file() const try {
    const std::string token(trim(read_small_file(endpoint.token_file)));
    if (token.empty()) throw Error::bad_input("the file is empty", {.file = endpoint.token_file});
    return token;
  } catch (const Error& error) {
    throw Error::could_not_run(fmt::format("cannot read the token: {}", error.what()));
  }

  Duration timeout_;
  HttpClient http_;
  std::mutex turn_;
  std::atomic<bool> cancelled_ = false;
  std::optional<Credential> issued_;
};

ApiClient::ApiClient(Endpoint endpoint, Duration timeout)
    : session_(std::make_unique<Session>(std::move(endpoint), timeout)) {}
ApiClient::ApiClient(ApiClient&&) noexcept = default;
ApiClient& ApiClient::operator=(ApiClient&&) noexcept = default;
ApiClient::~ApiClient() = default;

doc::Document ApiClient::get(const std::string& path) { return session_->call_for_object("GET", path); }

std::optional<doc::Document> ApiClient::find(const std::string& path) try {
  return get(path);
} catch (const ApiError& error) {
  if (error.status() != 404) throw;
  return std::nullopt;
}

void ApiClient::list(const std::string& path, const OnItem& on_item, int page_size) {
  const std::string first = with_query(path, fmt::format("limit={}", page_size));
  for (std::string next = session_->call_for_page(first, on_item); !next.empty();) {
    const std::string asked = next;
    next = session_->call_for_page(with_query(first, "continue=" + url_escaped(asked)), on_item);
    if (next == asked) refuse_reply(url() + path, "the same page again");
  }
}

doc::Document ApiClient::create(const std::string& path, const std::string& json) {
  return session_->call_for_object("POST", path, "application/json", json);
}

doc::Document ApiClient::patch(const std::string& path, Patch kind, const std::string& json) {
  const char* name = kind == Patch::merge ? "merge" : "strategic-merge";
  return session_->call_for_object("PATCH", path, fmt::format("application/{}-patch+json", name), json);
}

void ApiClient::kubelet_pods(const OnItem& on_item) { session_->call_for_page("/pods", on_item); }

void ApiClient::pods_on_node(const std::string& node, const OnItem& on_item) {
  session_->call_for_page("/api/v1/pods?resourceVersion=0&fieldSelector=" + url_escaped("spec.nodeName=" + node),
                          on_item);
}

void ApiClient::cancel() { session_->cancel(); }

const std::string& ApiClient::url() const { return session_->endpoint.url; }

}  // namespace koord::net
