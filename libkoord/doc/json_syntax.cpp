#include "doc/json_syntax.hpp"

#include <nlohmann/json.hpp>

#include "doc/input.hpp"

namespace koord::doc {
namespace {

/// Accepts every value and builds nothing.
struct FaultFinder : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  bool parse_error(std::size_t position, const std::string& /*token*/, const nlohmann::json::exception& error) {
    offset = position - 1;
    reason = error.what();
    return false;
  }

  std::size_t offset = 0;
  std::string reason;
};

}  // namespace

Error json_syntax_error(std::string_view text, Place start, std::string_view fallback_reason) {
  constexpr std::size_t longest_reason = 160;
  FaultFinder finder;
  std::string reason(fallback_reason);
  if (!nlohmann::json::sax_parse(text, &finder)) {
    start.line += count_lines(text.substr(0, finder.offset));
    // The library's text begins with its own position, which counts from this piece of the file.
    const std::size_t dash = finder.reason.find(" - ");
    reason = finder.reason.substr(dash == std::string::npos ? 0 : dash + 3, longest_reason);
  }
  return Error::bad_input("not valid JSON: " + reason, std::move(start));
}

}  // namespace koord::doc
