#include "host/core_sched.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <thread>

namespace koord::host {
namespace {

// The kernel's ABI since Linux 5.14, which the headers of older systems lack.
constexpr int sched_core_option = 62;
constexpr unsigned long get_operation = 0;
constexpr unsigned long create_operation = 1;
constexpr unsigned long share_to_operation = 2;
constexpr unsigned long share_from_operation = 3;
constexpr unsigned long thread_scope = 0;
constexpr unsigned long process_scope = 1;

Expected<void> call(unsigned long operation, pid_t pid, unsigned long scope, Cookie* result = nullptr) {
  if (::prctl(sched_core_option, operation, pid, scope, result) == 0) return {};
  const int number = errno;
  return system_error(fmt::format("prctl(PR_SCHED_CORE) on process {}", pid), number);
}

Expected<void> give_own_cookie(std::span<const pid_t> targets) {
  Expected<void> outcome;
  for (const pid_t pid : targets) {
    Expected<void> given = call(share_to_operation, pid, process_scope);
    if (!given && given.error().number != ESRCH && outcome) outcome = std::move(given);
  }
  return outcome;
}

}  // namespace

Expected<Cookie> cookie_of(pid_t pid) {
  Cookie cookie = 0;
  return call(get_operation, pid, thread_scope, &cookie).map([&] { return cookie; });
}

Expected<Cookie> create_cookie(pid_t pid) {
  return call(create_operation, pid, process_scope).and_then([&] { return cookie_of(pid); });
}

Expected<void> share_cookie(pid_t holder, Cookie cookie, std::span<const pid_t> targets) {
  Expected<void> outcome;
  // A cookie passes only through the caller, and a thread cannot drop one by itself. So this thread is thrown away.
  std::thread([&] {
    outcome = call(share_from_operation, holder, thread_scope);
    if (outcome && cookie_of(0) != cookie) outcome = system_error(fmt::format("process {}'s cookie", holder), ESRCH);
    if (outcome) outcome = give_own_cookie(targets);
  }).join();
  return outcome;
}

Expected<void> clear_cookies(std::span<const pid_t> targets) {
  if (cookie_of(0).value_or(0) != 0) return system_error("koordctl has a cookie itself, so it cannot clear one", EPERM);
  return give_own_cookie(targets);
}

}  // namespace koord::host
