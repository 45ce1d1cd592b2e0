// One HTTP exchange, on libcurl.

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/text.hpp"
#include "net/curl_library.hpp"
#include "net/http.hpp"
#include "net/small_file.hpp"
#include "net/system_authorities.hpp"

namespace koord::net {
namespace {

/// A list of strings that libcurl reads during a transfer.
class StringList {
 public:
  StringList() = default;
  StringList(const StringList&) = delete;
  ~StringList() { Curl::library().free_list(first_); }

  void add(const std::string& text) {
    curl_slist* longer = Curl::library().append(first_, text.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    first_ = longer;
  }
  curl_slist* get() const { return first_; }

 private:
  curl_slist* first_ = nullptr;
};

/// libcurl has each option of verification twice: for the server, and for an HTTPS proxy.
struct TrustOptions {
  CURLoption verify_peer, verify_host, authority_file, authority_bytes, authority_directory;
};

constexpr TrustOptions server_trust = {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST, CURLOPT_CAINFO,
                                       CURLOPT_CAINFO_BLOB, CURLOPT_CAPATH};
constexpr TrustOptions proxy_trust = {CURLOPT_PROXY_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYHOST, CURLOPT_PROXY_CAINFO,
                                      CURLOPT_PROXY_CAINFO_BLOB, CURLOPT_PROXY_CAPATH};

/// One request on a handle that keeps its connections afterwards.
class Transfer {
 public:
  Transfer(CURL* handle, const Request& request, const std::atomic<bool>& cancelled)
      : handle_(handle), request_(request), cancelled_(cancelled), proxy_(request.proxies.proxy_for(request.url)) {}
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_.reset(handle_); }

  Response perform() {
    set_destination();
    set_proxy();
    if (request_.url.is_https()) set_tls();
    set_content();
    set_limits();
    const CURLcode code = cancelled_ ? CURLE_ABORTED_BY_CALLBACK : curl_.perform(handle_);
    const bool has_enough = is_body_too_long_ && request_.takes_start_of_body;
    if (code != CURLE_OK && !has_enough) throw failure(code);

    Response response{static_cast<int>(number(CURLINFO_RESPONSE_CODE)), std::move(body_)};
    response.location = header("Location");
    if (const std::optional<std::int64_t> seconds = parse_integer(header("Retry-After"))) {
      response.retry_after = std::chrono::seconds(std::clamp<std::int64_t>(*seconds, 0, 3600));
    }
    return response;
  }

 private:
  template <typename T>
  void set(CURLoption option, T value) {
    if (const CURLcode code = curl_.set(handle_, option, value); code != CURLE_OK) {
      throw Error::could_not_run(
          fmt::format("libcurl refuses its option {}: {}", static_cast<int>(option), curl_.error_text(code)),
          needed_libcurl);
    }
  }

  void set_bytes(CURLoption option, std::string bytes) {
    curl_blob blob{bytes.data(), bytes.size(), CURL_BLOB_COPY};
    set(option, &blob);
  }

  long number(CURLINFO name) const {
    long value = 0;
    curl_.get(handle_, name, &value);
    return value;
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_.header(handle_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  void set_destination() {
    Url url = request_.url;
    // libcurl verifies the host in the URL, so the expected name goes there and the connection is redirected.
    if (const std::string& name = request_.tls.server_name; url.is_https() && !name.empty()) {
      connect_to_.add("::" + url.server.host + ":");
      headers_.add("Host: " + url.server.text());
      set(CURLOPT_CONNECT_TO, connect_to_.get());
      url.server.host = name.find(':') == std::string::npos ? name : "[" + name + "]";
    }
    set(CURLOPT_URL, for_libcurl(url).c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    // With HTTP/2, a request after a timeout would go down the same dead connection.
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  }

  /// Go takes an @ in a password as it is, and libcurl does not.
  static std::string for_libcurl(Url url) {
    url.user_info = join(split(url.user_info, "@"), "%40");
    return url.text_with_secrets();
  }

  void set_proxy() {
    // Empty texts keep libcurl from reading the environment itself.
    set(CURLOPT_NOPROXY, "");
    set(CURLOPT_PROXY, "");
    if (!proxy_) return;
    const Url proxy{.scheme = proxy_->scheme == "socks5" ? "socks5h" : proxy_->scheme,
                    .user_info = proxy_->user_info,
                    .server = {proxy_->server.host, proxy_->port()}};
    set(CURLOPT_PROXY, for_libcurl(proxy).c_str());
    // Go has one TLS configuration for the server and the proxy.
    if (proxy.is_https()) set_trust(proxy_trust);
  }

  void set_trust(const TrustOptions& options) {
    const Tls& tls = request_.tls;
    set(options.verify_peer, tls.skip_verification ? 0L : 1L);
    set(options.verify_host, tls.skip_verification ? 0L : 2L);
    if (tls.authority.empty() && !tls.skip_verification) {
      const SystemAuthorities system = SystemAuthorities::find();
      set(options.authority_file, system.file ? system.file->c_str() : nullptr);
      set(options.authority_directory, system.directories.c_str());
      return;
    }
    // The authority given is the only one trusted.
    set(options.authority_file, static_cast<const char*>(nullptr));
    set(options.authority_directory, static_cast<const char*>(nullptr));
    if (tls.skip_verification) return;
    if (tls.authority.bytes.empty()) {
      set(options.authority_file, tls.authority.file.c_str());
    } else {
      set_bytes(options.authority_bytes, tls.authority.bytes);
    }
  }

  void set_tls() {
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    set_trust(server_trust);
    if (request_.tls.certificate.empty()) return;
    // libcurl reuses a connection only for the same bytes. Given a file's name, it would miss a rotation.
    set_bytes(CURLOPT_SSLCERT_BLOB, current_bytes(request_.tls.certificate));
    set_bytes(CURLOPT_SSLKEY_BLOB, current_bytes(request_.tls.key));
  }

  static std::string current_bytes(const Pem& pem) try {
    return pem.file.empty() ? pem.bytes : read_small_file(pem.file);
  } catch (const Error& error) {
    throw Error::could_not_run(fmt::format("cannot read the client certificate: {}", error.what()));
  }

  void add_header(const std::string& header) {
    if (header.find_first_of("\r\n") != std::string::npos) {
      throw Error::bad_input(fmt::format("the {} header has a line break in it", header.substr(0, header.find(':'))));
    }
    headers_.add(header);
  }

  void set_content() {
    for (const std::string& header : request_.headers) add_header(header);
    for (const std::string& header : request_.credentials) add_header(header);
    headers_.add("Expect:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "koordctl/" KOORD_VERSION);
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (request_.method == "GET") return;
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    set(CURLOPT_POSTFIELDS, request_.body.data());
  }

  void set_limits() {
    set(CURLOPT_WRITEFUNCTION, &collect_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &is_cancelled);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_ERRORBUFFER, detail_);
    set(CURLOPT_NOSIGNAL, 1L);
    // To libcurl, 0 means no limit.
    set(CURLOPT_TIMEOUT_MS, std::max<long>(1, std::chrono::ceil<std::chrono::milliseconds>(request_.timeout).count()));
    // Otherwise a name lookup that hangs is waited for, past the deadline.
    set(CURLOPT_QUICK_EXIT, 1L);
  }

  /// Taking less than `count` ends the transfer.
  static std::size_t collect_body(char* bytes, std::size_t, std::size_t count, void* self) noexcept {
    Transfer& transfer = *static_cast<Transfer*>(self);
    std::size_t taken = std::min(count, transfer.request_.longest_body - transfer.body_.size());
    try {
      transfer.body_.append(bytes, taken);
    } catch (const std::bad_alloc&) {
      taken = 0;
    }
    transfer.is_body_too_long_ = taken < count;
    return taken;
  }

  static int is_cancelled(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Transfer*>(self)->cancelled_ ? 1 : 0;
  }

  HttpError failure(CURLcode code) const {
    using Cause = HttpError::Cause;
    const int error_number = static_cast<int>(number(CURLINFO_OS_ERRNO));
    const auto error = [&](Cause cause, std::string reason) {
      if (proxy_) reason += fmt::format(", through the proxy {}://{}", proxy_->scheme, proxy_->server.text());
      return HttpError(request_, cause, std::move(reason), error_number);
    };
    if (const long refusal = number(CURLINFO_HTTP_CONNECTCODE); refusal >= 300) {
      return error(Cause::cannot_connect, fmt::format("a tunnel was refused with status {}", refusal));
    }
    // libcurl's detail may quote a URL or a reply, so it is used only for the codes where it does not.
    const std::string summary = curl_.error_text(code);
    const std::string detail = *detail_ != '\0' ? detail_ : summary;
    const Cause broken = number(CURLINFO_RESPONSE_CODE) == 0 ? Cause::dropped : Cause::bad_reply;
    switch (code) {
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_RESOLVE_PROXY: return error(Cause::unknown_host, summary);
      case CURLE_COULDNT_CONNECT:
        return error(Cause::cannot_connect, error_number != 0 ? errno_text(error_number) : summary);
      case CURLE_PROXY: return error(Cause::cannot_connect, "the SOCKS handshake failed");
      case CURLE_GOT_NOTHING:
      case CURLE_SEND_ERROR:
      case CURLE_RECV_ERROR:
      case CURLE_SSL_CONNECT_ERROR: return error(broken, detail);
      case CURLE_OPERATION_TIMEDOUT:
        return error(Cause::timed_out,
                     "no answer in " + duration_text(std::chrono::round<std::chrono::milliseconds>(request_.timeout)));
      case CURLE_PEER_FAILED_VERIFICATION: return error(Cause::unverified, detail);
      case CURLE_UNSUPPORTED_PROTOCOL:
      case CURLE_WEIRD_SERVER_REPLY: return error(Cause::bad_reply, "the reply is not HTTP");
      case CURLE_PARTIAL_FILE: return error(Cause::bad_reply, "the reply is cut short");
      case CURLE_WRITE_ERROR: return error(Cause::bad_reply, is_body_too_long_ ? "the reply is too large" : summary);
      case CURLE_ABORTED_BY_CALLBACK: return error(Cause::cancelled, "cancelled");
      default: return error(Cause::other, summary);
    }
  }

  const Curl& curl_ = Curl::library();
  CURL* handle_;
  const Request& request_;
  const std::atomic<bool>& cancelled_;
  const std::optional<Url> proxy_;
  StringList headers_;
  StringList connect_to_;
  std::string body_;
  bool is_body_too_long_ = false;
  char detail_[CURL_ERROR_SIZE] = {};
};

}  // namespace

struct HttpClient::Session {
  std::mutex turn;
  std::atomic<bool> cancelled = false;
  CURL* handle = nullptr;
};

HttpClient::HttpClient() : session_(std::make_unique<Session>()) {}

HttpClient::~HttpClient() { close_connections(); }

Response HttpClient::exchange(const Request& request) {
  const std::lock_guard lock(session_->turn);
  if (session_->handle == nullptr) session_->handle = Curl::library().create();
  if (session_->handle == nullptr) throw std::bad_alloc();
  return Transfer(session_->handle, request, session_->cancelled).perform();
}

void HttpClient::close_connections() {
  const std::lock_guard lock(session_->turn);
  if (session_->handle != nullptr) Curl::library().destroy(session_->handle);
  session_->handle = nullptr;
}

void HttpClient::cancel() { session_->cancelled = true; }

}  // namespace koord::net
