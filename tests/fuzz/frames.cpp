// NRI's multiplexer, and the ttrpc messages inside it.
#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "rpc/nri/ttrpc.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

using nri::ttrpc::Message;

/// By connection, because the order across them depends on the cuts. Nothing if the bytes are refused.
std::optional<std::vector<Message>> messages_in(std::string_view bytes, std::size_t piece) {
  nri::ttrpc::Decoder decoder;
  std::vector<Message> messages;
  try {
    for (std::size_t start = 0; start < bytes.size(); start += piece) {
      decoder.feed(bytes.substr(start, piece));
      while (std::optional<Message> message = decoder.next()) messages.push_back(std::move(*message));
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  std::ranges::stable_sort(messages, {}, &Message::connection);
  return messages;
}

}  // namespace

void frames(std::string_view bytes) {
  const auto messages = messages_in(bytes, bytes.size());
  require(messages_in(bytes, bytes.size() % 23 + 1) == messages, "the cuts do not matter");
  if (!messages) return;
  std::string encoded;
  for (const Message& message : *messages) encoded += nri::ttrpc::encode(message);
  require(messages_in(encoded, encoded.size()) == messages, "messages read back");
}

}  // namespace koord::fuzz
