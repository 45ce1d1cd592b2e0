#include "net/curl_library.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "net/http.hpp"

namespace koord::net {

namespace {

[[noreturn]] void fail_to_load(const std::string& reason) {
  throw Error::could_not_run("cannot load libcurl: " + reason, needed_libcurl);
}

template <typename Function>
void find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(library, name));
  if (function == nullptr) fail_to_load(::dlerror());
}

Curl load() {
  void* library = ::dlopen(platform::libcurl_name, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) fail_to_load(::dlerror());
  Curl curl{};
  find(library, "curl_easy_init", curl.create);
  find(library, "curl_easy_cleanup", curl.destroy);
  find(library, "curl_easy_reset", curl.reset);
  find(library, "curl_easy_setopt", curl.set);
  find(library, "curl_easy_perform", curl.perform);
  find(library, "curl_easy_getinfo", curl.get);
  find(library, "curl_easy_header", curl.header);
  find(library, "curl_easy_strerror", curl.error_text);
  find(library, "curl_slist_append", curl.append);
  find(library, "curl_slist_free_all", curl.free_list);
  decltype(&curl_global_init) initialise = nullptr;
  find(library, "curl_global_init", initialise);
  if (const CURLcode code = initialise(CURL_GLOBAL_DEFAULT); code != CURLE_OK) fail_to_load(curl.error_text(code));
  return curl;
}

}  // namespace

const Curl& Curl::library() {
  static const Curl curl = load();
  return curl;
}

void require_http() { Curl::library(); }

}  // namespace koord::net
