#include <doctest/doctest.h>

#include "base/error.hpp"
#include "rpc/nri/ttrpc.hpp"

namespace koord::nri {
namespace {

std::vector<ttrpc::Message> decode_in_pieces(std::string_view bytes, std::size_t piece) {
  ttrpc::Decoder decoder;
  std::vector<ttrpc::Message> messages;
  for (std::size_t start = 0; start < bytes.size(); start += piece) {
    decoder.feed(bytes.substr(start, piece));
    while (std::optional<ttrpc::Message> message = decoder.next()) messages.push_back(std::move(*message));
  }
  return messages;
}

TEST_CASE("ttrpc messages survive being cut anywhere") {
  std::vector<ttrpc::Message> sent;
  std::string bytes;
  for (const std::size_t size : {0, 1, 4085, 4086, 4087, 70000, 3}) {
    sent.push_back({.stream = static_cast<std::uint32_t>(size), .body = std::string(size, static_cast<char>(size))});
    bytes += ttrpc::encode(sent.back());
  }
  for (const std::size_t piece : {1, 7, 4096, 1 << 20}) CHECK(decode_in_pieces(bytes, piece) == sent);
}

TEST_CASE("a ttrpc message may be interrupted by frames of other connections") {
  const ttrpc::Message large{.body = std::string(5000, 'x')};
  const ttrpc::Message reply{ttrpc::Connection::calls_to_runtime, 1, ttrpc::Type::response, ""};
  const ttrpc::Message stray{.connection = static_cast<ttrpc::Connection>(9), .body = "dropped"};
  const std::string bytes = ttrpc::encode(large).insert(8 + 4096, ttrpc::encode(reply) + ttrpc::encode(stray));
  CHECK(decode_in_pieces(bytes, 100) == std::vector{reply, large});
}

TEST_CASE("a ttrpc message over 4 MiB is refused from its header") {
  const auto header_of = [](std::size_t size) { return ttrpc::encode({.body = std::string(size, 'x')}).substr(0, 18); };
  CHECK(decode_in_pieces(header_of(ttrpc::most_body_bytes), 18).empty());
  CHECK_THROWS_AS(decode_in_pieces(header_of(ttrpc::most_body_bytes + 1), 18), Error);
}

}  // namespace
}  // namespace koord::nri
