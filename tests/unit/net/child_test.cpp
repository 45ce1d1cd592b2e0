#include "base/child.hpp"

#include <doctest/doctest.h>

#include <csignal>

using namespace koord;

namespace {

ChildResult run_shell(const std::string& script, Child child = {}) {
  child.command = {"sh", "-c", script};
  return run_child(child).value();
}

}  // namespace

TEST_CASE("a child's exit code, signal and output come back") {
  const ChildResult exited = run_shell("echo $A$B; exit 3", {.environment = {"A=1", "B=2", "A=3"}});
  CHECK(exited.end == ChildResult::End::exited);
  CHECK(exited.code == 3);
  CHECK(exited.output == "32\n");
  const ChildResult killed = run_shell("kill $$");
  CHECK(killed.end == ChildResult::End::signalled);
  CHECK(killed.code == SIGTERM);
  CHECK(run_child({.command = {"/absent", "argument"}}).error().text() == "/absent: No such file or directory");
}

TEST_CASE("a child's output is bounded") {
  const ChildResult drained = run_shell("yes | head -c 300000", {.most_output = 4});
  CHECK(drained.end == ChildResult::End::exited);
  CHECK(drained.output == "y\ny\n");
  CHECK(run_shell("exec yes", {.is_killed_for_more_output = true}).end == ChildResult::End::printed_too_much);
  CHECK(run_shell("printf 1234", {.most_output = 4, .is_killed_for_more_output = true}).end ==
        ChildResult::End::exited);
}

TEST_CASE("a child has ended although what it started holds its output") {
  const ChildResult result = run_shell("sleep 1000 & echo $!");
  CHECK(::kill(std::stoi(result.output), SIGKILL) == 0);
}

TEST_CASE("a child is killed at its deadline, and when it is cancelled") {
  CHECK(
      run_shell("exec sleep 1000", {.deadline = std::chrono::steady_clock::now(), .is_awaited_after_kill = true}).end ==
      ChildResult::End::timed_out);
  const std::atomic<bool> cancelled = true;
  CHECK(run_shell("exec sleep 1000", {.cancelled = &cancelled, .is_awaited_after_kill = true}).end ==
        ChildResult::End::cancelled);
}

TEST_CASE("a child's exit code is known although our parent left SIGCHLD ignored") {
  std::signal(SIGCHLD, SIG_IGN);
  CHECK(run_shell("exit 2").code == 2);
}
