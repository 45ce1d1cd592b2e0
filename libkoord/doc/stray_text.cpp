#include "doc/stray_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::doc {
namespace {

using namespace std::string_view_literals;

struct Sign {
  std::string_view text, hint;
};

constexpr std::string_view failed_command = "this is the error message of a command that failed: mend that command";
constexpr std::string_view logged_line = "this is a command's warning: save only its standard output, without 2>&1";
constexpr std::string_view helm_pull =
    "helm printed this as it pulled the chart: run helm pull first, or remove the line";
constexpr std::string_view helm_install = "this is the output of helm install: give that of helm template";
constexpr std::string_view conflict = "this is a conflict marker: finish the merge";
constexpr std::string_view unrendered =
    "this is a template that is not rendered: give the output of helm template or the like";
constexpr std::string_view unexpanded = "it has a variable that is not expanded: run envsubst or the like first";
constexpr std::string_view web_page = "this is a web page, such as a proxy's or a login page";
constexpr std::string_view no_break_space = "it has a no-break space: retype its spaces";

/// How a line starts.
constexpr Sign line_starts[] = {
    {"Error from server", failed_command},
    {"Error:", failed_command},
    {"error:", failed_command},
    {"The connection to the server", failed_command},
    {"Unable to connect to the server", failed_command},
    {"No resources found", "kubectl found no objects: with -o yaml it says so as an empty List"},
    {"Warning:", logged_line},
    {"WARNING:", logged_line},
    {"Pulled:", helm_pull},
    {"Digest:", helm_pull},
    {"NAME:", helm_install},
    {"NOTES:", helm_install},
    {"LAST DEPLOYED:", helm_install},
    {"NAME  ", "this is kubectl's table: run it with -o yaml"},
    {"NAMESPACE  ", "this is kubectl's table: run it with -o yaml"},
    {"Name:  ", "this is the output of kubectl describe: use kubectl get -o yaml"},
    {"<<<<<<<", conflict},
    {"=======", conflict},
    {">>>>>>>", conflict},
    {"<!DOCTYPE", web_page},
    {"<!doctype", web_page},
    {"<html", web_page},
    {"version https://git-lfs", "this is a Git LFS pointer: run git lfs pull"},
    {"$ ", "this is a shell's prompt: remove the line"},
    {"```", "this is a Markdown fence: remove it"},
    {"//", "a comment starts with #, and JSON has none"},
};

/// What a value holds, anywhere in it.
constexpr Sign value_parts[] = {
    {"{{", unrendered},
    {"{%", unrendered},
    {"<no value>", "a template had no value for it: check the values that it was given"},
    {"${", unexpanded},
    {"$(", unexpanded},
    {"\u00a0", no_break_space},
    {"\u200b", "it has a zero-width space: retype it"},
    {"\u201c", "it has curly quotes: retype them"},
    {"\u2018", "it has curly quotes: retype them"},
    {"\u2013", "it has a dash for a hyphen: retype it"},
};

constexpr Sign file_starts[] = {
    {"\x1f\x8b", "it is compressed with gzip: unpack it, as in zcat FILE | koordctl ... -f -"},
    {"\xfd"
     "7zXZ",
     "it is compressed with xz: unpack it, as in xzcat FILE | koordctl ... -f -"},
    {"BZh9", "it is compressed with bzip2: unpack it, as in bzcat FILE | koordctl ... -f -"},
    {"\x28\xb5\x2f\xfd", "it is compressed with zstd: unpack it, as in zstdcat FILE | koordctl ... -f -"},
    {"PK\x03\x04", "it is a zip archive: unpack it"},
    {"k8s\0"sv, "it is Kubernetes' protobuf: ask the server for JSON"},
    {"\xff\xfe\0\0"sv, "it is UTF-32: save it as UTF-8"},
    {"\0\0\xfe\xff"sv, "it is UTF-32: save it as UTF-8"},
};

/// "E0102 15:04:05.000000", as kubectl logs a failed discovery.
bool is_klog_line(std::string_view line) {
  return line.size() > 8 && "IWEF"sv.find(line[0]) != std::string_view::npos && parse_integer(line.substr(1, 4)) &&
         line[5] == ' ' && line[8] == ':';
}

std::string hint_for_start(std::string_view line) {
  for (const Sign& sign : line_starts) {
    if (line.starts_with(sign.text)) return std::string(sign.hint);
  }
  return std::string(is_klog_line(line) ? logged_line : "");
}

}  // namespace

std::string stray_text_hint(std::string_view line) {
  const std::string_view text = trim(line);
  if (std::string hint = hint_for_start(text); !hint.empty()) return hint;
  if (text.starts_with('#')) return "";
  if (text.find("{{") != std::string_view::npos || text.starts_with("{%")) return std::string(unrendered);
  if (text.find("\u00a0") != std::string_view::npos) return std::string(no_break_space);
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "indent with spaces, not tabs";
  }
  return std::string(text.find("${") != std::string_view::npos ? unexpanded : "");
}

std::string stray_key_hint(std::string_view key) { return hint_for_start(fmt::format("{}:", key)); }

std::string stray_value_hint(std::string_view value) {
  for (const Sign& sign : value_parts) {
    if (value.find(sign.text) != std::string_view::npos) return std::string(sign.hint);
  }
  return std::string(value.starts_with('$') ? unexpanded : "");
}

std::string foreign_format_hint(std::string_view start) {
  for (const Sign& sign : file_starts) {
    if (start.starts_with(sign.text)) return std::string(sign.hint);
  }
  constexpr std::size_t tar_magic_offset = 257;
  if (start.size() > tar_magic_offset && start[tar_magic_offset - 1] == '\0' &&
      start.substr(tar_magic_offset).starts_with("ustar")) {
    return "it is a tar archive: unpack it";
  }
  if (start.substr(0, 2).find('\0') != std::string_view::npos) {
    return "it is binary, or UTF-16 without a byte order mark: save it as UTF-8";
  }
  return "";
}

bool has_placeholder(std::string_view text) { return text.find_first_of("${<") != std::string_view::npos; }

}  // namespace koord::doc
