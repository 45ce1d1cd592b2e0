#pragma once

#include <atomic>
#include <ctime>
#include <deque>
#include <functional>
#include <lua.hpp>
#include <optional>
#include <string>
#include <thread>

#include "base/error.hpp"

namespace koord::sim::lua {

struct Source {
  std::string file, text;
};

/// Gets the Error of a script that is stuck where no instruction is counted. It is called on another thread.
using StallHandler = std::function<void(const Error&)>;

/// docs/limits.md lists these.
namespace limits {
/// For one call of a script's function, with all that it calls.
constexpr std::int64_t instructions = 100'000'000;
constexpr std::size_t bytes = 512 << 20;
/// Inside one function of Lua's own library, where no instruction is counted. It is CPU time, so that a busy machine
/// changes no result.
constexpr int stalled_seconds = 5;
/// Scripts that have the scheduler call scripts.
constexpr int depth = 8;
}  // namespace limits

/// A Lua state that reaches no file, process or network, and gives the same results on every run.
/// Lua is built as C++, so its errors unwind our frames too.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  lua_State* state() const { return state_; }
  static Sandbox& of(lua_State* state) { return **static_cast<Sandbox**>(lua_getextraspace(state)); }

  /// Starts the watchdog. Call it once, before any script runs.
  void watch_for_stalls(StallHandler on_stall);

  /// Runs `work`, which may use Lua's stack freely. A fault is a bad-input Error, at the script's line if Lua knows it,
  /// and at `place` otherwise.
  void protect(const Place& place, const std::function<void(lua_State*)>& work);
  /// Inside protect(): what follows is another call, as far as the limits go.
  void begin_next_call();
  /// Inside protect(): runs a script with globals of its own.
  void run(const Source& source);

  /// Pushes a function that scripts can call. An Error that it throws ends the run, whatever the script catches.
  void push_function(std::function<int(lua_State*)> body);
  /// Counts memory that a script makes us keep towards its limit.
  void charge(std::size_t bytes);

 private:
  int keeping_faults(const std::function<int()>& body);
  static void* allocate(void* sandbox, void* block, std::size_t old_size, std::size_t new_size);
  static void count_instructions(lua_State* state, lua_Debug*);
  static int note_fault(lua_State* state);
  void open_libraries();
  void beat();
  /// Returns the place before.
  const Place* set_running(const Place* place);
  void watch(const std::stop_token& stop, const StallHandler& on_stall);

  std::size_t bytes_ = 0;
  std::int64_t instructions_ = 0;
  int depth_ = 0;
  Place fault_place_;
  std::exception_ptr fatal_;
  std::deque<std::function<int(lua_State*)>> functions_;
  lua_State* state_;

  /// For the watchdog: the place of the script that is running, if one is, and a count that rises while it gets on.
  /// Only the script's thread writes them.
  std::atomic<const Place*> running_ = nullptr;
  std::atomic<std::uint64_t> heartbeat_ = 0;
  /// The CPU clock of the thread that runs it.
  std::atomic<clockid_t> cpu_clock_{};
  std::jthread watchdog_;
};

/// The file and line of the innermost script on the stack.
Place calling_place(lua_State* state);

}  // namespace koord::sim::lua
