#include "kube/api/names.hpp"

#include <algorithm>
#include <string>

namespace koord::kube {
namespace {

constexpr std::size_t longest_label = 63;
constexpr std::size_t longest_subdomain = 253;

enum class LetterCase { lower, either };

bool is_letter(char letter, LetterCase letters) {
  return (letter >= 'a' && letter <= 'z') || (letters == LetterCase::either && letter >= 'A' && letter <= 'Z');
}

/// Letters and digits, with any of `inner` between them.
bool is_word(std::string_view text, LetterCase letters, std::string_view inner) {
  const auto is_alphanumeric = [&](char letter) {
    return is_letter(letter, letters) || (letter >= '0' && letter <= '9');
  };
  const auto is_allowed = [&](char letter) { return is_alphanumeric(letter) || std::ranges::count(inner, letter) > 0; };
  return !text.empty() && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, is_allowed);
}

bool is_dns_label(std::string_view text) {
  return text.size() <= longest_label && is_word(text, LetterCase::lower, "-");
}

bool is_subdomain(std::string_view text, LetterCase letters, std::size_t longest) {
  if (text.size() > longest) return false;
  for (std::size_t dot = text.find('.'); dot != text.npos; dot = text.find('.')) {
    if (!is_word(text.substr(0, dot), letters, "-")) return false;
    text.remove_prefix(dot + 1);
  }
  return is_word(text, letters, "-");
}

bool is_label_word(std::string_view text) {
  return text.size() <= longest_label && is_word(text, LetterCase::either, "-_.");
}

bool is_qualified_name(std::string_view text, LetterCase prefix_letters) {
  const std::size_t slash = text.find('/');
  if (slash == text.npos) return is_label_word(text);
  return is_subdomain(text.substr(0, slash), prefix_letters, longest_subdomain) &&
         is_label_word(text.substr(slash + 1));
}

bool is_config_key(std::string_view text) {
  const std::string enclosed = "a" + std::string(text) + "a";
  return text.size() <= longest_subdomain && text != "." && !text.starts_with("..") &&
         is_word(enclosed, LetterCase::either, "-_.");
}

bool is_port_name(std::string_view text) {
  return text.size() <= 15 && is_dns_label(text) && text.find("--") == text.npos &&
         std::ranges::any_of(text, [](char letter) { return is_letter(letter, LetterCase::lower); });
}

}  // namespace

bool follows(NameRule rule, std::string_view text) {
  switch (rule) {
    case NameRule::dns_subdomain: return is_subdomain(text, LetterCase::lower, longest_subdomain);
    case NameRule::dns_label: return is_dns_label(text);
    case NameRule::service: return is_dns_label(text) && is_letter(text.front(), LetterCase::lower);
    case NameRule::cron_job: return is_subdomain(text, LetterCase::lower, 52);
    case NameRule::csi_driver: return is_subdomain(text, LetterCase::lower, longest_label);
    case NameRule::path_segment: return text != "." && text != ".." && text.find_first_of("/%") == text.npos;
    case NameRule::port: return is_port_name(text);
    case NameRule::config_key: return is_config_key(text);
    case NameRule::label_key: return is_qualified_name(text, LetterCase::lower);
    case NameRule::label_value: return text.empty() || is_label_word(text);
    case NameRule::annotation_key: break;
  }
  return is_qualified_name(text, LetterCase::either);
}

std::string_view demand_of(NameRule rule) {
  switch (rule) {
    case NameRule::dns_subdomain: return "at most 253 lower-case letters and digits, with '-' or '.' between them";
    case NameRule::dns_label: return "at most 63 lower-case letters and digits, with '-' between them";
    case NameRule::service: return "at most 63 lower-case letters and digits, with '-' between them and a letter first";
    case NameRule::cron_job: return "at most 52 lower-case letters and digits, with '-' or '.' between them";
    case NameRule::csi_driver: return "at most 63 lower-case letters and digits, with '-' or '.' between them";
    case NameRule::path_segment: return "a name without '/' or '%', and not '.' or '..'";
    case NameRule::port:
      return "at most 15 lower-case letters and digits, with single '-' between them, and not a number";
    case NameRule::config_key: return "at most 253 letters, digits, '-', '_' or '.'";
    case NameRule::label_value: return "at most 63 letters and digits, with '-', '_' or '.' between them";
    case NameRule::label_key:
    case NameRule::annotation_key: break;
  }
  return "at most 63 letters and digits, with '-', '_' or '.' between them, after an optional prefix such as "
         "example.com/";
}

}  // namespace koord::kube
