#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "net/curl_library.hpp"
#include "net/http.hpp"
#include "net/url.hpp"

namespace koord::net {

namespace {

constexpr std::size_t largest_reply = std::size_t{1} << 30;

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

std::size_t collect(char* bytes, std::size_t, std::size_t count, void* target) noexcept {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > largest_reply) return 0;
  try {
    body.append(bytes, count);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return count;
}

int is_cancelled(void* flag, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<std::atomic<bool>*>(flag)->load() ? 1 : 0;
}

/// One request on a handle that keeps its connections afterwards.
class Transfer {
 public:
  Transfer(CURL* handle, const Request& request) : handle_(handle), request_(request) {}
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_.reset(handle_); }

  Response perform(std::atomic<bool>& cancelled) {
    set_destination();
    set_tls();
    set_content();
    Response response;
    set(CURLOPT_WRITEFUNCTION, &collect);
    set(CURLOPT_WRITEDATA, &response.body);
    set(CURLOPT_XFERINFOFUNCTION, &is_cancelled);
    set(CURLOPT_XFERINFODATA, &cancelled);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_ERRORBUFFER, detail_);
    set(CURLOPT_NOSIGNAL, 1L);
    // To libcurl, 0 means no limit.
    set(CURLOPT_TIMEOUT_MS, std::max<long>(1, std::chrono::ceil<std::chrono::milliseconds>(request_.timeout).count()));
#if LIBCURL_VERSION_NUM >= 0x075700
    // Otherwise a name lookup that hangs is waited for, past the deadline.
    curl_.set(handle_, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (const CURLcode code = cancelled ? CURLE_ABORTED_BY_CALLBACK : curl_.perform(handle_); code != CURLE_OK) {
      fail(code);
    }
    long status = 0;
    curl_off_t seconds = 0;
    curl_.get(handle_, CURLINFO_RESPONSE_CODE, &status);
    curl_.get(handle_, CURLINFO_RETRY_AFTER, &seconds);
    response.status = static_cast<int>(status);
    response.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 3600));
    return response;
  }

 private:
  template <typename T>
  void set(CURLoption option, T value) {
    if (const CURLcode code = curl_.set(handle_, option, value); code != CURLE_OK) fail(code);
  }

  void set_destination() {
    std::optional<Url> url = Url::parse(request_.url);
    if (!url) throw Error::bad_input(fmt::format("\"{}\" is not an http:// or https:// URL", request_.url));
    if (request_.proxy == no_proxy || (request_.proxy.empty() && url->is_loopback())) {
      set(CURLOPT_PROXY, "");
    } else if (!request_.proxy.empty()) {
      set(CURLOPT_PROXY, request_.proxy.c_str());
      set(CURLOPT_NOPROXY, "");
    }
    // libcurl verifies the host in the URL, so the expected name goes there and the connection is redirected.
    if (const std::string& name = request_.tls.server_name; url->is_https && !name.empty()) {
      const HostAndPort& server = url->server;
      redirections_.add("::" + server.host + ":");
      headers_.add("Host: " + server.host + (server.port.empty() ? "" : ":" + server.port));
      set(CURLOPT_CONNECT_TO, redirections_.get());
      url->server.host = name.find(':') == std::string::npos ? name : "[" + name + "]";
    }
    set(CURLOPT_URL, url->text().c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    // With HTTP/2, a request after a timeout would go down the same dead connection.
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  }

  void set_pem(const Pem& pem, CURLoption as_file, CURLoption as_bytes) {
    if (!pem.bytes.empty()) {
      curl_blob blob{const_cast<char*>(pem.bytes.data()), pem.bytes.size(), CURL_BLOB_COPY};
      set(as_bytes, &blob);
    } else if (!pem.file.empty()) {
      set(as_file, pem.file.c_str());
    }
  }

  void set_tls() {
    const Tls& tls = request_.tls;
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    set(CURLOPT_SSL_VERIFYPEER, tls.skip_verification ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, tls.skip_verification ? 0L : 2L);
    if (!tls.authority.empty() || tls.skip_verification) {
      // The authority given is the only one trusted.
      set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
      curl_.set(handle_, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!tls.skip_verification) set_pem(tls.authority, CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB);
    set_pem(tls.certificate, CURLOPT_SSLCERT, CURLOPT_SSLCERT_BLOB);
    set_pem(tls.key, CURLOPT_SSLKEY, CURLOPT_SSLKEY_BLOB);
  }

  void set_content() {
    for (const std::string& header : request_.headers) {
      if (header.find_first_of("\r\n") != std::string::npos) {
        throw Error::bad_input(fmt::format("the {} header has a line break in it", header.substr(0, header.find(':'))));
      }
      headers_.add(header);
    }
    headers_.add("Expect:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "koordctl/" KOORD_VERSION);
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (request_.method == "GET") return;
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    set(CURLOPT_POSTFIELDS, request_.body.data());
  }

  [[noreturn]] void fail(CURLcode code) const {
    std::string reason = *detail_ != '\0' ? detail_ : curl_.error_text(code), hint;
    if (code == CURLE_OPERATION_TIMEDOUT) {
      reason = "no answer in " + duration_text(std::chrono::round<std::chrono::milliseconds>(request_.timeout));
    }
    if (code == CURLE_WRITE_ERROR) reason = "the reply is too large";
    if (code == CURLE_ABORTED_BY_CALLBACK) reason = "cancelled";
    if (code == CURLE_PEER_FAILED_VERIFICATION) hint = "give the authority that signed the server's certificate";
    const std::string_view url = request_.url;
    throw Error::could_not_run(fmt::format("{} {}: {}", request_.method, url.substr(0, url.find('?')), reason), hint);
  }

  const Curl& curl_ = Curl::library();
  CURL* handle_;
  const Request& request_;
  StringList headers_;
  StringList redirections_;
  char detail_[CURL_ERROR_SIZE] = {};
};

}  // namespace

struct HttpClient::Session {
  std::mutex turn;
  std::atomic<bool> cancelled = false;
  CURL* handle = nullptr;
};

HttpClient::HttpClient() : session_(std::make_unique<Session>()) {}

HttpClient::~HttpClient() {
  if (session_->handle != nullptr) Curl::library().destroy(session_->handle);
}

Response HttpClient::send(const Request& request) {
  const std::lock_guard lock(session_->turn);
  if (session_->handle == nullptr) session_->handle = Curl::library().create();
  if (session_->handle == nullptr) throw std::bad_alloc();
  return Transfer(session_->handle, request).perform(session_->cancelled);
}

void HttpClient::cancel() { session_->cancelled = true; }

}  // namespace koord::net
