#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// NRI's framing: ttrpc messages on two logical connections, multiplexed over one socket. It does no I/O.
namespace koord::nri::ttrpc {

constexpr std::size_t most_body_bytes = 4 << 20;

enum class Connection : std::uint32_t { calls_to_plugin = 1, calls_to_runtime = 2 };
enum class Type : std::uint8_t { request = 1, response = 2 };

struct Message {
  Connection connection = Connection::calls_to_plugin;
  std::uint32_t stream = 0;
  Type type = Type::request;
  std::string body;

  bool operator==(const Message&) const = default;
};

/// The bytes for the socket.
std::string encode(const Message& message);

/// Takes the socket's bytes, cut anywhere. It never holds more than what it was fed since next() last gave nothing,
/// and one message for each connection.
class Decoder {
 public:
  void feed(std::string_view bytes);
  /// Throws a bad-input Error for a message that is too large, after which the link is of no use.
  std::optional<Message> next();

 private:
  std::string frame_header_;
  std::uint32_t frame_connection_ = 0;
  std::size_t frame_bytes_left_ = 0;
  std::string streams_[2];
  std::size_t taken_[2] = {};
};

}  // namespace koord::nri::ttrpc
