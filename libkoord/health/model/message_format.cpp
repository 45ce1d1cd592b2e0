#include "health/model/message_format.hpp"

#include <algorithm>

namespace koord::health {
namespace {

/// A name has at most 15 bytes, and the log shows an awkward one as \xNN.
std::size_t longest_process_name(std::string_view text) {
  std::size_t length = 0;
  for (int bytes = 0; bytes < 15 && length < text.size(); ++bytes) length += text[length] == '\\' ? 4 : 1;
  return length;
}

/// The fewest and the most characters that a conversion can take from the start of `text`.
std::pair<std::size_t, std::size_t> lengths_for(char conversion, std::string_view text) {
  switch (conversion) {
    case 'd':
    case 'P':
    case 'N': return {1, text.find_first_not_of("0123456789")};
    case 'x': return {4, std::min<std::size_t>(4, text.find_first_not_of("0123456789abcdef"))};
    case 's':
    case 'D': return {1, text.find(' ')};
    case 'c': return {0, longest_process_name(text)};
    default: return {0, text.size()};
  }
}

bool starts_as(std::string_view text, std::string_view format, MessageFields& fields) {
  while (!format.empty() && format.front() != '%') {
    if (text.empty() || text.front() != format.front()) return false;
    text.remove_prefix(1);
    format.remove_prefix(1);
  }
  if (format.empty()) return true;
  const char conversion = format[1];
  const std::string_view rest = format.substr(2);
  const bool is_letter_next = !rest.empty() && rest.front() != '%';
  const auto [fewest, most] = lengths_for(conversion, text);
  for (std::size_t length = fewest; length <= std::min(most, text.size()); ++length) {
    if (is_letter_next) length = text.find(rest.front(), length);
    if (length > std::min(most, text.size())) return false;
    if (!starts_as(text.substr(length), rest, fields)) continue;
    if (conversion == 'D') fields.device = text.substr(0, length);
    if (conversion == 'P') fields.pid = text.substr(0, length);
    if (conversion == 'N') fields.code = text.substr(0, length);
    return true;
  }
  return false;
}

}  // namespace

std::optional<MessageFields> match_start(std::string_view message, std::string_view format) {
  MessageFields fields;
  return starts_as(message, format, fields) ? std::optional(fields) : std::nullopt;
}

}  // namespace koord::health
