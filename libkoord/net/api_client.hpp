#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "doc/field.hpp"
#include "net/endpoint.hpp"

namespace koord::net {

/// The server answered, and refused. Catch it to handle one status, such as 409 after a stale resourceVersion.
class ApiError : public Error {
 public:
  ApiError(int status, std::string message, std::string hint)
      : Error(Kind::could_not_run, std::move(message), {}, std::move(hint)), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

enum class Patch { merge, strategic };

/// Gets each item of a list, without its managedFields. The Field is valid only during the call.
using OnItem = std::function<void(const doc::Field&)>;

enum class Change { added_or_modified, deleted };
/// The same for each change that a watch tells of.
using OnChange = std::function<void(Change, const doc::Field&)>;

/// A client of the API server or of a kubelet. Paths are as in "/api/v1/nodes/NAME/status", and may have a query:
/// see url_escaped() in url.hpp. Every failure is a could-not-run Error, whose message quotes no more of a reply than a
/// Status object's message. Calls from several threads take turns.
///
/// A request is sent again as client-go would (see retry.hpp), while its timeout allows. If the server is then still
/// overloaded, calls fail at once for a while, with no request. So a daemon needs no backoff of its own.
class ApiClient {
 public:
  /// Contacts nothing yet. `timeout` is for each request, and so for each page of a list.
  ApiClient(Endpoint endpoint, Duration timeout);
  ApiClient(ApiClient&&) noexcept;
  ApiClient& operator=(ApiClient&&) noexcept;
  ~ApiClient();

  /// When polling, add "?resourceVersion=0": the API server then answers from its cache, and not from etcd.
  doc::Document get(const std::string& path);
  /// Nothing if the object, or its kind, does not exist.
  std::optional<doc::Document> find(const std::string& path);
  /// Page by page, all from one moment, holding one page in memory. If it returns, `on_item` has seen every item.
  /// With a `kind`, such as "Node", a list of another kind is a failure.
  void list(const std::string& path, const OnItem& on_item, int page_size = 500, std::string_view kind = {});
  /// Waits for `time`, and then gives the changes since the resourceVersion `version`, which it moves on past each.
  /// An ApiError with 410 says that the server has forgotten that version.
  void watch(const std::string& path, std::string& version, std::chrono::seconds time, const OnChange& on_change);
  /// These two return the object as the server has stored it.
  doc::Document create(const std::string& path, const std::string& json);
  doc::Document patch(const std::string& path, Patch kind, const std::string& json);

  /// A kubelet's pods.
  void kubelet_pods(const OnItem& on_item);
  /// The API server's pods that are bound to `node`, from its cache.
  void pods_on_node(const std::string& node, const OnItem& on_item);

  /// See HttpClient::cancel().
  void cancel();
  /// For messages.
  std::string url() const;

 private:
  /// A request with no limit, which gets all of the list.
  void list_pods_at_once(const std::string& path, const OnItem& on_item);

  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace koord::net
