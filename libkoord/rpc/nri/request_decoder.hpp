#pragma once

#include <memory>
#include <string_view>

namespace koord::nri {

/// Decodes one protobuf message after another into the same memory, as allocating costs more than the decoding.
template <typename Message>
class RequestDecoder {
 public:
  /// Null if the bytes are no such message. The next call may overwrite the result.
  std::shared_ptr<const Message> decode(std::string_view bytes) {
    const auto message = bytes.size() <= most_kept_bytes ? kept_ : std::make_shared<Message>();
    return message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? message : nullptr;
  }

 private:
  /// A rare large message must not hold its memory for as long as the link lasts.
  static constexpr std::size_t most_kept_bytes = 32 << 10;

  const std::shared_ptr<Message> kept_ = std::make_shared<Message>();
};

}  // namespace koord::nri
