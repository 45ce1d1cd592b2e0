#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <tl/expected.hpp>
#include <utility>

#include "base/error.hpp"

namespace koord {

/// A failed system call that the caller may well expect, such as a process or cgroup that has gone.
struct SystemError {
  int number = 0;
  std::string subject;  // the path, or the call and its argument

  std::string text() const { return subject + ": " + errno_text(number); }
};

template <typename T>
using Expected = tl::expected<T, SystemError>;

inline tl::unexpected<SystemError> system_error(std::string subject, int number = errno) {
  return tl::unexpected<SystemError>({number, std::move(subject)});
}

/// Empty if it is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  /// For a new owner to close.
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace koord
