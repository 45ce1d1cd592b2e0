// Source: a program of the user's, which follows the Monitoring Plugins Development Guidelines.

#include <algorithm>

#include "base/child.hpp"
#include "base/file_guard.hpp"
#include "health/checks/built_in.hpp"
#include "health/model/plugin_protocol.hpp"

namespace koord::health {
namespace {

std::vector<std::string> decode_command(const doc::Field& field) {
  if (field.type() != doc::Type::array || field.items().empty()) {
    field.fail("must be a list of the program and its arguments", "for a shell line, use [sh, -c, LINE]");
  }
  std::vector<std::string> words;
  for (const doc::Field word : field.items()) {
    words.emplace_back(word.type() == doc::Type::number ? word.value().spelling() : word.string());
  }
  return words;
}

class UserCommand final : public Check {
 public:
  explicit UserCommand(CheckOptions& options)
      : command_(decode_command(options.take("command"))), timeout_(options.take_duration("timeout")) {
    if (is_program_plain() && command_.front().find('/') != std::string::npos) file_guard::check_input(program());
  }

  Readings run(NodeView& node) const override {
    const Duration left = node.deadline() - Clock::now();
    const Expected<ChildResult> result = run_child({
        .command = command_,
        .has_own_process_group = true,
        .deadline = Clock::now() + std::min(left, timeout_.value_or(left)),
        .is_awaited_after_kill = true,
    });
    if (!result) return unknown(fmt::format("cannot run {}: {}", program(), errno_text(result.error().number)));
    if (result->end == ChildResult::End::signalled) {
      return unknown(fmt::format("{} died of signal {}", program(), result->code));
    }
    if (result->end != ChildResult::End::exited) {
      const bool is_own_timeout = timeout_ && *timeout_ <= left;
      return unknown(program() + " took too long, and was killed" +
                     (is_own_timeout ? "" : " at the deadline of --timeout"));
    }

    const std::optional<Status> status = status_of_plugin_exit(result->code);
    Reading reading = parse_plugin_output(result->output);
    reading.status = status.value_or(Status::unknown);
    const std::string exit_text = fmt::format("{} exited with {}", program(), result->code);
    if (reading.text.empty()) {
      reading.text = exit_text;
    } else if (!status) {
      reading.text = exit_text + ": " + reading.text;
    }
    return {reading};
  }

 private:
  bool is_program_plain() const {
    return std::ranges::all_of(command_.front(), [](unsigned char letter) {
      return std::isalnum(letter) || std::string_view("/._+-").find(letter) != std::string_view::npos;
    });
  }

  /// For messages. By a slip the first word may be a whole shell line, or NAME=value, with a password in it.
  std::string program() const { return is_program_plain() ? command_.front() : "the command"; }

  std::vector<std::string> command_;
  std::optional<Duration> timeout_;
};

}  // namespace

extern const CheckKind command_check = {
    .name = "command",
    .summary = "A command of yours, in the Monitoring Plugins convention",
    .unit = Unit::number,
    .sleeps = true,
    .make = make_check<UserCommand>,
};

}  // namespace koord::health
