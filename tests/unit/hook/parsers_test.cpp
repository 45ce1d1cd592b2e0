#include <doctest/doctest.h>

#include <random>

#include "hook/daemon/ttrpc.hpp"
#include "hook/journal.hpp"

namespace koord::hook {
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

TEST_CASE("a journal reads back as written, and a damaged one is refused or still names only our files") {
  const Journal journal = {
      {{Location::Kind::cgroup_file, "kubepods/poda", "cpu.max"}, {"max 100000\n", {"5000", "6000"}, "pod a/b", "G"}},
      {{Location::Kind::terway_file, "", "pod.json"}, {std::nullopt, {"{}"}, "node", "TerwayQoS"}}};
  const std::string text = journal_text(journal);
  CHECK(journal_text(parse_journal(text, "journal")) == text);

  std::mt19937 random(1);
  int refused = 0;
  for (int turn = 0; turn < 2000; ++turn) {
    std::string damaged = text;
    damaged[random() % text.size()] = "/.\"\\{}[],x\n"[random() % 11];
    try {
      for (const auto& [where, entry] : parse_journal(damaged, "journal")) {
        CHECK((where.file == "pod.json" || (where.file == "cpu.max" && host::is_safe_path(where.cgroup))));
      }
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace koord::hook
