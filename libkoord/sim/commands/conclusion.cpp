#include "sim/commands/conclusion.hpp"

#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/read/dump_age.hpp"

namespace koord::sim {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("-_./=,:+@%").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  return "'" + join(split(word, "'"), R"('\'')") + "'";
}

/// Without the options that choose only the form of the answer.
std::string command_text(std::span<const std::string> arguments) {
  std::vector<std::string> words{"koordctl", "simulate"};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (is_one_of(word, {"-o", "--output", "--output-file"})) {
      ++at;
    } else if (word != "--plain" && !word.starts_with("-o") && !word.starts_with("--output")) {
      words.push_back(shell_word(word));
    }
  }
  return join(words, " ");
}

}  // namespace

std::vector<Expectation> read_expectations(const CommonOptions& common, Expectation::Span span) {
  if (common.expect_file.empty()) return {};
  return Expectation::decode_all(doc::read_file(common.expect_file).root(), common.ns, span);
}

bool doubts_luck(const CommonOptions& common) { return !common.has_seed && common.arrival == "together"; }

void conclude(Answer& answer, const CommonOptions& common, const kube::Notes& notes, const kube::Inventory& inventory) {
  std::erase_if(answer.verdicts, [](const Verdict& verdict) { return verdict.is_catch_all && verdict.holds(); });
  answer.has_expectations = answer.has_expectations || !common.expect_file.empty();
  answer.notes = notes.all();
  answer.kubernetes = {inventory.release.version(), inventory.release_reason};
  answer.is_strict = common.strict;
  answer.seed = common.seed;
  answer.command = command_text(common.arguments);
  answer.dump_time = kube::dump_time(inventory);
}

}  // namespace koord::sim
