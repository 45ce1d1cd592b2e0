// Only the dates are wanted, and nothing is verified. OpenSSL would cost a third of a sweep to load.

#include "health/sources/certificates.hpp"

#include <fmt/core.h>

#include "base/timestamp.hpp"
#include "net/base64.hpp"

namespace koord::health {
namespace {

/// Of X.690.
enum DerTag : unsigned char { der_utc_time = 0x17, der_generalized_time = 0x18, der_explicit_zero = 0xa0 };

struct DerValue {
  unsigned char tag = 0;  // 0 if it is malformed
  std::string_view content;
};

DerValue take_der_value(std::string_view& rest) {
  if (rest.size() < 2) return {};
  const auto tag = static_cast<unsigned char>(rest[0]);
  std::size_t size = static_cast<unsigned char>(rest[1]);
  rest.remove_prefix(2);
  // With its high bit set, the byte says how many bytes the size has.
  if (size >= 0x80) {
    const std::string_view digits = rest.substr(0, size - 0x80);
    rest.remove_prefix(digits.size());
    size = 0;
    for (const char digit : digits) size = size << 8 | static_cast<unsigned char>(digit);
  }
  if (size > rest.size()) return {};
  const DerValue value{tag, rest.substr(0, size)};
  rest.remove_prefix(size);
  return value;
}

/// RFC 5280, 4.1.2.5: "YYMMDDHHMMSSZ" for 1950 to 2049, and else "YYYYMMDDHHMMSSZ".
std::optional<std::int64_t> parse_der_time(DerValue value) {
  std::string digits(value.content);
  if (value.tag == der_utc_time) {
    digits.insert(0, digits < "50" ? "20" : "19");
  } else if (value.tag != der_generalized_time) {
    return std::nullopt;
  }
  if (digits.size() != std::string_view("YYYYMMDDHHMMSSZ").size()) return std::nullopt;
  return parse_timestamp(fmt::format("{}-{}-{}T{}:{}:{}", digits.substr(0, 4), digits.substr(4, 2), digits.substr(6, 2),
                                     digits.substr(8, 2), digits.substr(10, 2), digits.substr(12)));
}

struct DatedCertificate {
  Validity validity;
  bool is_self_issued = false;
};

/// RFC 5280, 4.1.
std::optional<DatedCertificate> parse_der_certificate(std::string_view der) {
  std::string_view certificate = take_der_value(der).content;
  std::string_view fields = take_der_value(certificate).content;
  const bool has_version = take_der_value(fields).tag == der_explicit_zero;
  if (has_version) take_der_value(fields);  // the serial number, which otherwise came first
  take_der_value(fields);                   // the signature's algorithm
  const std::string_view issuer = take_der_value(fields).content;
  std::string_view dates = take_der_value(fields).content;
  const std::string_view subject = take_der_value(fields).content;
  const std::optional<std::int64_t> not_before = parse_der_time(take_der_value(dates));
  const std::optional<std::int64_t> not_after = parse_der_time(take_der_value(dates));
  if (!not_before || !not_after) return std::nullopt;
  return DatedCertificate{{*not_before, *not_after}, issuer == subject};
}

}  // namespace

std::optional<Validity> parse_validity(std::string_view pem) {
  constexpr std::string_view begin = "-----BEGIN CERTIFICATE-----";
  std::optional<Validity> longest;
  for (std::size_t at = pem.find(begin); at != std::string_view::npos; at = pem.find(begin)) {
    pem.remove_prefix(at + begin.size());
    const auto certificate = parse_der_certificate(net::from_base64(pem.substr(0, pem.find('-'))).value_or(""));
    if (!certificate) return std::nullopt;
    if (!longest && !certificate->is_self_issued) return certificate->validity;
    if (!longest || certificate->validity.not_after > longest->not_after) longest = certificate->validity;
  }
  return longest;
}

}  // namespace koord::health
