// All that `simulate` needs of its system beyond POSIX. platform_linux.cpp is the only implementation, so a port starts
// here. `hook` and `health` are about Linux itself, and call it directly.
#pragma once

#include <sys/stat.h>

#include <csignal>
#include <cstddef>
#include <optional>
#include <string>

namespace koord::platform {

/// A symbolic link to the running program.
inline constexpr const char* own_program_link = "/proc/self/exe";
/// For dlopen().
inline constexpr const char* libcurl_name = "libcurl.so.4";

/// How many cores this process may run on, if the system says.
std::optional<std::size_t> allowed_cores();

/// Maps zeroed memory that costs nothing until it is touched, and then comes in huge pages if there are any. Null if
/// it cannot.
void* map_huge_pages(std::size_t bytes);

timespec modified_at(const struct stat& file);
timespec changed_at(const struct stat& file);

/// Whether a link in this directory stands for an open file, so that its text need not be a path.
bool is_in_procfs(const std::string& directory);

/// Gives the open file `to` the access control list of the path `from`, if that has one.
void copy_access_list(const std::string& from, int to);

// These return -1 and set errno on failure. Their descriptors are closed on exec from the start, since another thread
// may be starting a child.

int open_pipe(int (&ends)[2]);

enum class Blocking { yes, no };
int open_stream_socket(int family, Blocking blocking);

/// It is readable while one of these blocked signals is pending.
int open_signal_descriptor(const sigset_t& signals);

}  // namespace koord::platform
