#include "sim/script/sandbox.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <condition_variable>
#include <cstdlib>

#include "base/log.hpp"

namespace koord::sim::lua {
namespace {

constexpr int instructions_per_count = 1000;

/// Makes runs repeat, and takes away what could pass a limit. Lua's own `pairs` goes by hashes that change from run to
/// run, and Lua counts no instruction in a __gc function.
constexpr std::string_view prelude = R"lua(
local next, type, sort, set, rawget, error = next, type, table.sort, setmetatable, rawget, error
local function before(left, right)
  local kind, other = type(left), type(right)
  if kind ~= other then return kind < other end
  if kind == "boolean" then return right and not left end
  return kind ~= "table" and kind ~= "function" and left < right
end
function pairs(items)
  if type(items) ~= "table" then error("bad argument #1 to 'pairs' (table expected, got " .. type(items) .. ")", 2) end
  local keys, at = {}, 0
  for key in next, items do keys[#keys + 1] = key end
  sort(keys, before)
  return function()
    repeat at = at + 1 until keys[at] == nil or items[keys[at]] ~= nil
    return keys[at], items[keys[at]]
  end
end
function setmetatable(object, methods)
  if type(methods) == "table" and rawget(methods, "__gc") ~= nil then error("__gc is not available", 2) end
  return set(object, methods)
end
local seed = math.randomseed
function math.randomseed(number) seed(number or 0) end
seed(0)
dofile, loadfile, load, collectgarbage, xpcall, warn, string.dump = nil
)lua";

Error out_of_memory(const Place& place) {
  return Error::bad_input(fmt::format("the script passes the limit of {} MiB", limits::bytes >> 20), place);
}

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

int print_to_log(lua_State* state) {
  std::string line;
  const int count = lua_gettop(state);
  for (int at = 1; at <= count; ++at) {
    if (at > 1) line += ' ';
    line += luaL_tolstring(state, at, nullptr);
    lua_pop(state, 1);
  }
  log::info("{}: {}", calling_place(state).text(), line);
  return 0;
}

/// Lua starts a message with "file:line: ", with the file's name perhaps cut short.
std::string without_position(std::string message, Place& place) {
  for (std::size_t colon = message.find(':'); colon != std::string::npos; colon = message.find(':', colon + 1)) {
    const std::size_t end = message.find_first_not_of("0123456789", colon + 1);
    if (end == colon + 1 || end == std::string::npos || message.compare(end, 2, ": ") != 0) continue;
    std::string_view file = std::string_view(message).substr(0, colon);
    if (file.starts_with("...")) file.remove_prefix(3);
    if (!place.file.ends_with(file)) break;
    place.line = std::strtoul(&message[colon + 1], nullptr, 10);
    return message.substr(end + 2);
  }
  return message;
}

}  // namespace

Place calling_place(lua_State* state) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.source[0] == '@' && frame.currentline > 0)
      return {frame.source + 1, static_cast<std::uint32_t>(frame.currentline)};
  }
  return {};
}

Sandbox::Sandbox() : state_(lua_newstate(allocate, this)) {
  if (state_ == nullptr) throw std::bad_alloc();
  *static_cast<Sandbox**>(lua_getextraspace(state_)) = this;
  lua_sethook(state_, count_instructions, LUA_MASKCOUNT, instructions_per_count);
  protect({}, [this](lua_State*) { open_libraries(); });
}

void Sandbox::watch_for_stalls(StallHandler on_stall) {
  watchdog_ =
      std::jthread([this, on_stall = std::move(on_stall)](const std::stop_token& stop) { watch(stop, on_stall); });
}

Sandbox::~Sandbox() { lua_close(state_); }

void Sandbox::open_libraries() {
  const luaL_Reg libraries[] = {{"_G", luaopen_base},
                                {"string", luaopen_string},
                                {"table", luaopen_table},
                                {"math", luaopen_math},
                                {"utf8", luaopen_utf8}};
  for (const luaL_Reg& library : libraries) luaL_requiref(state_, library.name, library.func, 1);
  lua_register(state_, "print", print_to_log);
  if (luaL_loadbufferx(state_, prelude.data(), prelude.size(), "=prelude", "t") != LUA_OK) lua_error(state_);
  lua_call(state_, 0, 0);
}

void* Sandbox::allocate(void* sandbox, void* block, std::size_t old_size, std::size_t new_size) {
  std::size_t& bytes = static_cast<Sandbox*>(sandbox)->bytes_;
  if (block == nullptr) old_size = 0;  // it then tells the kind of object
  if (new_size > old_size && new_size - old_size > limits::bytes - bytes) return nullptr;
  if (new_size == 0) {
    std::free(block);
    bytes -= old_size;
    return nullptr;
  }
  void* moved = std::realloc(block, new_size);
  if (moved != nullptr) bytes += new_size - old_size;
  return moved;
}

void Sandbox::charge(std::size_t bytes) {
  if (bytes > limits::bytes - bytes_) throw out_of_memory(calling_place(state_));
  bytes_ += bytes;
}

void Sandbox::beat() { heartbeat_.store(heartbeat_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

const Place* Sandbox::set_running(const Place* place) {
  const Place* before = running_.load(std::memory_order_relaxed);
  beat();
  running_.store(place, std::memory_order_release);
  return before;
}

void Sandbox::count_instructions(lua_State* state, lua_Debug*) {
  Sandbox& sandbox = of(state);
  sandbox.beat();
  sandbox.instructions_ += instructions_per_count;
  if (!sandbox.fatal_ && sandbox.instructions_ <= limits::instructions) return;
  if (!sandbox.fatal_) {
    sandbox.fatal_ = std::make_exception_ptr(Error::bad_input(
        fmt::format("the script passes the limit of {} instructions in one call", limits::instructions),
        calling_place(state)));
  }
  // From now on every instruction fails, so no pcall can go on.
  lua_sethook(state, count_instructions, LUA_MASKCOUNT, 1);
  luaL_error(state, "stopped");
}

void Sandbox::watch(const std::stop_token& stop, const StallHandler& on_stall) {
  std::mutex mutex;
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex);
  std::uint64_t last_beat = 0;
  std::chrono::nanoseconds last_beat_seen_at{};
  while (!alarm.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    const Place* place = running_;
    const std::uint64_t beat = heartbeat_;
    if (place == nullptr) continue;
    const std::chrono::nanoseconds now = time_on(cpu_clock_);
    if (beat != last_beat) last_beat_seen_at = now;
    last_beat = beat;
    if (now - last_beat_seen_at < std::chrono::seconds(limits::stalled_seconds)) continue;
    on_stall(Error::bad_input(
        fmt::format("the script passes the limit of {} seconds in one library function", limits::stalled_seconds),
        *place));
    return;
  }
}

int Sandbox::note_fault(lua_State* state) {
  of(state).fault_place_ = calling_place(state);
  luaL_tolstring(state, 1, nullptr);
  return 1;
}

void Sandbox::protect(const Place& place, const std::function<void(lua_State*)>& work) {
  if (depth_ == limits::depth || lua_checkstack(state_, LUA_MINSTACK) == 0) {
    throw Error::bad_input(fmt::format("scripts and the handle call each other more than {} deep", limits::depth),
                           place);
  }
  if (depth_ == 0) {
    instructions_ = 0;
    clockid_t clock{};
    pthread_getcpuclockid(pthread_self(), &clock);
    cpu_clock_.store(clock, std::memory_order_relaxed);
  }
  ++depth_;
  const Place* outer = set_running(&place);
  fault_place_ = {};
  const int base = lua_gettop(state_);
  lua_pushcfunction(state_, note_fault);
  lua_pushcfunction(state_, [](lua_State* state) {
    const auto& task = *static_cast<const std::function<void(lua_State*)>*>(lua_touserdata(state, 1));
    lua_settop(state, 0);
    return of(state).keeping_faults([&] {
      task(state);
      return 0;
    });
  });
  lua_pushlightuserdata(state_, const_cast<std::function<void(lua_State*)>*>(&work));
  const int status = lua_pcall(state_, 1, 0, base + 1);
  const std::string message = status != LUA_OK && lua_type(state_, -1) == LUA_TSTRING ? lua_tostring(state_, -1) : "";
  lua_settop(state_, base);
  set_running(outer);
  --depth_;
  if (fatal_) std::rethrow_exception(fatal_);
  if (status == LUA_OK) return;
  if (status == LUA_ERRMEM) throw out_of_memory(place);
  Place at = fault_place_.file.empty() ? place : Place{fault_place_.file, fault_place_.line, place.object};
  const std::string text = without_position(message, at);
  throw Error::bad_input(text, at);
}

void Sandbox::begin_next_call() {
  // The last call may have caught it.
  if (fatal_) std::rethrow_exception(fatal_);
  if (depth_ == 1) instructions_ = 0;
  beat();
}

/// Lua would swallow an exception that is not its own.
int Sandbox::keeping_faults(const std::function<int()>& body) {
  try {
    return body();
  } catch (const std::exception&) {
    if (!fatal_) fatal_ = std::current_exception();
  }
  return luaL_error(state_, "stopped");
}

void Sandbox::run(const Source& source) {
  if (luaL_loadbufferx(state_, source.text.data(), source.text.size(), ("@" + source.file).c_str(), "t") != LUA_OK) {
    // Lua ends a syntax error by quoting the text that it stopped at, which could be a secret.
    const std::string message = lua_tostring(state_, -1);
    lua_pushlstring(state_, message.data(), std::min(message.find(" near "), message.size()));
    lua_error(state_);
  }
  // The chunk's first upvalue is its globals: a new table, which falls back on the shared one.
  lua_newtable(state_);
  lua_newtable(state_);
  lua_pushglobaltable(state_);
  lua_setfield(state_, -2, "__index");
  lua_setmetatable(state_, -2);
  lua_setupvalue(state_, -2, 1);
  lua_call(state_, 0, 0);
}

void Sandbox::push_function(std::function<int(lua_State*)> body) {
  lua_pushlightuserdata(state_, &functions_.emplace_back(std::move(body)));
  lua_pushcclosure(
      state_,
      [](lua_State* state) {
        const auto& own = *static_cast<std::function<int(lua_State*)>*>(lua_touserdata(state, lua_upvalueindex(1)));
        Sandbox& sandbox = of(state);
        // The scheduler's own work may take any time.
        struct Pause {
          Sandbox& sandbox;
          const Place* place;
          ~Pause() { sandbox.set_running(place); }
        } const pause{sandbox, sandbox.set_running(nullptr)};
        return sandbox.keeping_faults([&] { return own(state); });
      },
      1);
}

}  // namespace koord::sim::lua
