#include "rpc/nri/ttrpc.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace koord::nri::ttrpc {
namespace {

constexpr std::size_t frame_header_bytes = 8, message_header_bytes = 10;
/// The runtime reads the start of a message into a buffer of this size, and fails on a frame that does not fit.
constexpr std::size_t most_first_frame_bytes = 4096;

void append_number(std::string& bytes, std::size_t number) {
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
}

std::uint32_t number_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t number = 0;
  for (const char byte : bytes.substr(offset, 4)) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

std::string encode(const Message& message) {
  std::string bytes;
  bytes.reserve(2 * frame_header_bytes + message_header_bytes + message.body.size());
  const auto start_frame = [&](std::size_t size) {
    append_number(bytes, static_cast<std::uint32_t>(message.connection));
    append_number(bytes, size);
  };
  const std::size_t first_part = std::min(message.body.size(), most_first_frame_bytes - message_header_bytes);
  start_frame(message_header_bytes + first_part);
  append_number(bytes, message.body.size());
  append_number(bytes, message.stream);
  bytes.append({static_cast<char>(message.type), '\0'}).append(message.body, 0, first_part);
  if (first_part == message.body.size()) return bytes;
  start_frame(message.body.size() - first_part);
  return bytes.append(message.body, first_part);
}

void Decoder::feed(std::string_view bytes) {
  const auto take = [&](std::size_t most) {
    const std::string_view part = bytes.substr(0, most);
    bytes.remove_prefix(part.size());
    return part;
  };
  while (!bytes.empty()) {
    if (frame_bytes_left_ > 0) {
      const std::string_view part = take(frame_bytes_left_);
      frame_bytes_left_ -= part.size();
      // As in the runtime, a frame for a connection that is not open is dropped.
      if (frame_connection_ == 1 || frame_connection_ == 2) streams_[frame_connection_ - 1] += part;
      continue;
    }
    frame_header_ += take(frame_header_bytes - frame_header_.size());
    if (frame_header_.size() == frame_header_bytes) {
      frame_connection_ = number_at(frame_header_, 0);
      frame_bytes_left_ = number_at(frame_header_, 4);
      frame_header_.clear();
    }
  }
}

std::optional<Message> Decoder::next() {
  for (const Connection connection : {Connection::calls_to_runtime, Connection::calls_to_plugin}) {
    std::string& stream = streams_[static_cast<int>(connection) - 1];
    std::size_t& taken = taken_[static_cast<int>(connection) - 1];
    const std::string_view rest = std::string_view(stream).substr(taken);
    const std::size_t size = rest.size() < message_header_bytes ? 0 : number_at(rest, 0);
    if (size > most_body_bytes) {
      throw Error::bad_input("a message exceeds ttrpc's limit of 4 MiB");
    }
    if (rest.size() < message_header_bytes + size) {
      stream.erase(0, taken);
      taken = 0;
      continue;
    }
    Message message{connection, number_at(rest, 4), static_cast<Type>(rest[8]),
                    std::string(rest.substr(message_header_bytes, size))};
    taken += message_header_bytes + size;
    // One Synchronize must not pin its megabytes for as long as the link lasts.
    if (size > 16 * most_first_frame_bytes) {
      stream.erase(0, taken);
      stream.shrink_to_fit();
      taken = 0;
    }
    return message;
  }
  return std::nullopt;
}

}  // namespace koord::nri::ttrpc
