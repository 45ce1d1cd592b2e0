#pragma once

#include <curl/curl.h>

namespace koord::net {

/// The hint of an Error that says that libcurl is missing or too old.
constexpr char needed_libcurl[] = "install libcurl 7.87 or later: on Debian, the package libcurl4";

/// The functions of libcurl that we call, found with dlopen.
struct Curl {
  decltype(&curl_easy_init) create;
  decltype(&curl_easy_cleanup) destroy;
  decltype(&curl_easy_reset) reset;
  decltype(&curl_easy_setopt) set;
  decltype(&curl_easy_perform) perform;
  decltype(&curl_easy_getinfo) get;
  decltype(&curl_easy_header) header;
  decltype(&curl_easy_strerror) error_text;
  decltype(&curl_slist_append) append;
  decltype(&curl_slist_free_all) free_list;

  /// Loads the library on the first call. Throws a could-not-run Error if it is not installed.
  static const Curl& library();
};

}  // namespace koord::net
