#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

#include "base/system.hpp"

/// Core scheduling: only tasks with one cookie share a core. ESRCH means that the process has gone.
namespace koord::host {

/// The kernel's name for a cookie, which is the same for every task that has it. 0 is none.
using Cookie = std::uint64_t;

/// Of the process's first thread. Pid 0 is the calling thread.
Expected<Cookie> cookie_of(pid_t pid);
/// Gives all threads of `pid` a new cookie.
Expected<Cookie> create_cookie(pid_t pid);
/// Gives all threads of `targets` the cookie of `holder`, passing over those that have gone. Fails with ESRCH if
/// `holder` has gone or no longer has `cookie`.
Expected<void> share_cookie(pid_t holder, Cookie cookie, std::span<const pid_t> targets);
/// The calling thread must have no cookie itself.
Expected<void> clear_cookies(std::span<const pid_t> targets);

}  // namespace koord::host
