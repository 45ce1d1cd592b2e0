#include "net/api_client.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "net/api_reply.hpp"
#include "net/authenticator.hpp"
#include "net/retry.hpp"

namespace koord::net {
namespace {

std::string with_query(const std::string& path, const std::string& query) {
  return path + (path.find('?') == std::string::npos ? "?" : "&") + query;
}

struct StatusAdvice {
  int status;
  std::string_view name;
  std::string_view hint;
};

constexpr StatusAdvice status_advice[] = {
    {401, "Unauthorized", "the credentials are missing, wrong or expired"},
    {403, "Forbidden", "a role must grant this: see koordctl-kubernetes(7)"},
    {404, "Not Found", ""},
    {409, "Conflict", "someone else changed or created the object first"},
    {410, "Gone", "the list took so long that the server forgot its start: try again"},
    {429, "Too Many Requests", "the server is overloaded: try later, or raise --kube-timeout"},
};

}  // namespace

class ApiClient::Session {
 public:
  Session(Endpoint endpoint, Duration timeout)
      : endpoint_(std::move(endpoint)), timeout_(timeout), authenticator_(endpoint_, timeout, cancelled_) {}

  const Url& url() const { return endpoint_.url; }

  doc::Document call_for_object(const std::string& method, const std::string& path,
                                const std::string& content_type = {}, const std::string& body = {}) {
    Request request = request_for(path);
    request.method = method;
    request.body = body;
    if (!content_type.empty()) request.headers.push_back("Content-Type: " + content_type);
    return decode_object_reply(call(request), request.url);
  }

  std::string call_for_page(const std::string& path, std::string_view kind, const OnItem& on_item) {
    const Request request = request_for(path);
    return decode_page_reply(call(request), request.url, kind, on_item);
  }

  void call_for_changes(const std::string& path, std::chrono::seconds time, std::string& version,
                        const OnChange& on_change) {
    Request request = request_for(path);
    request.timeout += time;
    decode_watch_reply(call(request), request.url, version, on_change);
  }

  void cancel() {
    cancelled_ = true;
    http_.cancel();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Request request_for(const std::string& path) const {
    return {.url = endpoint_.url.below(path),
            .headers = {"Accept: application/json"},
            .tls = endpoint_.tls,
            .timeout = timeout_,
            .proxies = endpoint_.proxies,
            // A write that came back as a read would seem to have been made.
            .redirects = Redirects::same_method};
  }

  /// The body of a successful reply.
  std::string call(Request request) {
    const std::lock_guard lock(turn_);
    if (const Duration left = backoff_.time_left(Clock::now()); left > Duration::zero()) {
      throw ApiError(overload_status_,
                     fmt::format("{} {}: not sent, as the server was overloaded ({})", request.method,
                                 request.url.without_query(), overload_status_),
                     "");
    }
    // A credential that was issued for an earlier call may have been revoked since.
    const bool may_renew = authenticator_.has_issued();
    Response response = send_authenticated(request);
    if (response.status == 401 && may_renew) response = send_authenticated(request);

    if (is_overloaded(response)) {
      backoff_.record_overload(Clock::now(), response.retry_after);
      overload_status_ = response.status;
    } else {
      backoff_.reset();
    }
    if (!response.ok()) throw refusal(request, response);
    return std::move(response.body);
  }

  Response send_authenticated(Request& request) {
    authenticator_.authenticate(request);
    Response response = send_with_retries(request);
    if (response.status == 401) {
      authenticator_.forget_issued();
      // The server judges a connection by the certificate that it was opened with.
      http_.close_connections();
    }
    return response;
  }

  Response send_with_retries(Request request) {
    const Clock::time_point deadline = Clock::now() + request.timeout;
    for (int retries_left = backoff_.is_active() ? 0 : most_retries;; --retries_left) {
      const auto is_allowed = [&](const std::optional<Duration>& wait) {
        return wait && retries_left > 0 && Clock::now() + *wait < deadline;
      };
      std::optional<Duration> wait;
      try {
        Response response = http_.send(request);
        wait = wait_before_retry(response);
        if (!is_allowed(wait)) return response;
      } catch (const HttpError& error) {
        if (error.cause() == HttpError::Cause::unverified) {
          throw Error::could_not_run(error.message(), "give the authority that signed the server's certificate");
        }
        wait = wait_before_retry(request.method, error.cause());
        if (!is_allowed(wait)) throw;
      }
      sleep_unless_cancelled(*wait);
      request.timeout = deadline - Clock::now();
    }
  }

  void sleep_unless_cancelled(Duration wait) const {
    const Clock::time_point end = Clock::now() + wait;
    while (Clock::now() < end && !cancelled_) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }

  ApiError refusal(const Request& request, const Response& response) const {
    StatusAdvice advice{};
    for (const StatusAdvice& known : status_advice) {
      if (known.status == response.status) advice = known;
    }
    if (response.status == 401 && endpoint_.has_oidc_token) {
      advice.hint = "the id-token may have expired: run any kubectl command, which renews it";
    }
    std::string message = fmt::format("{} {}: {}", request.method, request.url.without_query(), response.status);
    if (!advice.name.empty()) message += fmt::format(" {}", advice.name);
    const std::string explanation = authenticator_.without_token(status_message_in(response.body));
    if (!explanation.empty() && explanation != advice.name) message += ": " + explanation;
    return {response.status, message, std::string(advice.hint)};
  }

  const Endpoint endpoint_;
  const Duration timeout_;
  std::atomic<bool> cancelled_ = false;
  std::mutex turn_;
  HttpClient http_;
  Authenticator authenticator_;
  Backoff backoff_;
  int overload_status_ = 0;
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

void ApiClient::list(const std::string& path, const OnItem& on_item, int page_size, std::string_view kind) {
  const std::string first_page = with_query(path, fmt::format("limit={}", page_size));
  std::set<std::string> tokens;
  std::string token = session_->call_for_page(first_page, kind, on_item);
  while (!token.empty()) {
    if (!tokens.insert(token).second) throw unexpected_reply(session_->url().below(path), "the same page again");
    token = session_->call_for_page(with_query(first_page, "continue=" + url_escaped(token)), kind, on_item);
  }
}

void ApiClient::watch(const std::string& path, std::string& version, std::chrono::seconds time,
                      const OnChange& on_change) {
  const std::string query = fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                        url_escaped(version), time.count());
  session_->call_for_changes(with_query(path, query), time, version, on_change);
}

doc::Document ApiClient::create(const std::string& path, const std::string& json) {
  return session_->call_for_object("POST", path, "application/json", json);
}

doc::Document ApiClient::patch(const std::string& path, Patch kind, const std::string& json) {
  const char* name = kind == Patch::merge ? "merge" : "strategic-merge";
  return session_->call_for_object("PATCH", path, fmt::format("application/{}-patch+json", name), json);
}

void ApiClient::kubelet_pods(const OnItem& on_item) { list_pods_at_once("/pods", on_item); }

void ApiClient::pods_on_node(const std::string& node, const OnItem& on_item) {
  list_pods_at_once("/api/v1/pods?resourceVersion=0&fieldSelector=" + url_escaped("spec.nodeName=" + node), on_item);
}

void ApiClient::list_pods_at_once(const std::string& path, const OnItem& on_item) {
  const bool has_more = !session_->call_for_page(path, "Pod", on_item).empty();
  if (has_more) throw unexpected_reply(session_->url().below(path), "only a part of the list");
}

void ApiClient::cancel() { session_->cancel(); }

std::string ApiClient::url() const { return session_->url().shown(); }

}  // namespace koord::net
