#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <vector>

#include "base/system.hpp"

namespace koord {

/// A program to run, without a shell. It starts with no signal blocked or ignored.
struct Child {
  /// The program, which is looked up in PATH, and its arguments.
  std::vector<std::string> command;
  /// "NAME=value", added to our own environment. Of two with one name, the later wins.
  std::vector<std::string> environment;
  /// Otherwise each is /dev/null. A child that cannot be killed keeps whoever reads our standard error waiting.
  bool shares_stdin = false;
  bool shares_stderr = false;
  /// What it started is then killed with it. But it cannot read the terminal, and Ctrl-C does not reach it: see
  /// end_children_on_signals().
  bool has_own_process_group = false;

  /// It is killed at this time.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  /// It is also killed once another thread sets this.
  const std::atomic<bool>* cancelled = nullptr;
  /// The bytes of standard output that are kept.
  std::size_t most_output = 4096;
  /// Otherwise what is over `most_output` is read and dropped.
  bool is_killed_for_more_output = false;
  /// A process in uninterruptible sleep outlives SIGKILL. With this, run_child() blocks until it has gone, so that a
  /// caller on a thread of its own never starts a second one. Without it, the process is reaped in the background.
  bool is_awaited_after_kill = false;
};

struct ChildResult {
  enum class End { exited, signalled, timed_out, cancelled, printed_too_much };

  End end = End::exited;
  /// The exit code if it exited, and the signal's number if it was signalled.
  int code = 0;
  /// The start of its standard output.
  std::string output;
};

/// Returns when the child ends, even if something that it started still holds its output open. Fails if it cannot be
/// started; the error's subject is then the program's name. Threads may call this at the same time.
Expected<ChildResult> run_child(const Child& child);

/// Makes SIGINT, SIGTERM and SIGHUP kill the children that have their own process groups, and then end us.
void end_children_on_signals();

}  // namespace koord
