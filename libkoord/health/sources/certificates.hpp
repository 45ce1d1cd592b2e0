#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace koord::health {

/// In seconds since 1970.
struct Validity {
  std::int64_t not_before = 0;
  std::int64_t not_after = 0;
};

/// That of the X.509 certificates in a PEM text, which may hold keys too. Of a chain it is that of the first, and of a
/// bundle of authorities that of the one that lasts longest. Nothing if there is no certificate, or a malformed one.
std::optional<Validity> parse_validity(std::string_view pem);

}  // namespace koord::health
