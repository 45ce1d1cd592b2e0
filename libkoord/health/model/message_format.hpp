#pragma once

#include <optional>
#include <string_view>

namespace koord::health {

/// What a format's capital letters took from a message. Each is empty if the format lacks it.
struct MessageFields {
  std::string_view device;  // %D, a word
  std::string_view pid;     // %P, a number
  std::string_view code;    // %N, a number
};

/// Whether a message of the kernel starts as `format` says. Besides the capital letters, %d is a number, %x four
/// hexadecimal digits, %s a word without spaces, %c a process's name, and %* any text.
std::optional<MessageFields> match_start(std::string_view message, std::string_view format);

}  // namespace koord::health
