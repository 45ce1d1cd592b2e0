#include "doc/packer.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "doc/read.hpp"
#include "doc/writer.hpp"

using namespace koord;

TEST_CASE("packed documents read back as they were, and outlive their packer") {
  const auto text_of = [](const doc::Field& field) {
    return doc::json_text([&](doc::Writer& out) { out.value(field.value()); });
  };
  std::vector<doc::Document> originals, packed;
  {
    doc::Packer packer;
    for (int number = 0; number < 600; ++number) {
      const std::string text =
          fmt::format("name: pod-{}\nteam: {{id: {}, mode: 0644, tags: [a, '', ~, yes, {{}}, []]}}\nnote: {}x", number,
                      number / 3, std::string(number % 200, 'x'));
      originals.push_back(doc::parse(text, "in"));
      packed.push_back(packer.pack(originals.back().root()));
    }
  }
  for (std::size_t at = 0; at < packed.size(); ++at) {
    CHECK(text_of(packed[at].unpacked().root()) == text_of(originals[at].root()));
    CHECK(text_of(packed[at].root()) == text_of(originals[at].root()));
    CHECK(packed[at].root()["team"]["mode"].value().spelling() == "0644");
    CHECK(packed[at].root()["team"].place().text() == "in:1: team");
  }
}
