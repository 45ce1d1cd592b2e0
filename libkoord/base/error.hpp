#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace koord {

enum class ExitCode : int { good = 0, bad_verdict = 1, bad_input = 2, could_not_run = 3 };

/// Where in the user's input something is. Any part may be absent.
struct Place {
  std::string file;
  std::uint32_t line = 0;
  std::string object;  // "Pod shop/web"
  std::string field;   // "spec.containers[0].image"

  /// "file:12: Pod shop/web: spec.nodeName"
  std::string text() const;
};

/// A fault that ends a command, or the handling of one object. Routine system errors are values: see system.hpp.
class Error : public std::exception {
 public:
  enum class Kind { bad_input, not_modelled, could_not_run };

  Error(Kind kind, std::string message, Place place, std::string hint);

  static Error bad_input(std::string message, Place place = {}, std::string hint = {});
  static Error not_modelled(std::string message, Place place = {}, std::string hint = {});
  static Error could_not_run(std::string message, std::string hint = {});

  /// A copy whose place has its absent parts filled from `outer`.
  Error within(const Place& outer) const;

  /// A copy with this code, which is a string literal that koordctl-codes(7) lists.
  Error with_code(std::string_view code) const;

  /// The stable name that ends the message of an exit with code 3. Without one of its own, it is the kind's:
  /// "not-modelled" or "could-not-run". It is no part of what().
  std::string_view code() const;
  Kind kind() const { return kind_; }
  const std::string& message() const { return message_; }
  const Place& place() const { return place_; }
  const std::string& hint() const { return hint_; }
  ExitCode exit_code() const { return kind_ == Kind::bad_input ? ExitCode::bad_input : ExitCode::could_not_run; }

  /// Place, message and hint on one line.
  const char* what() const noexcept override { return text_.c_str(); }

 private:
  Kind kind_;
  std::string_view code_;
  std::string message_;
  Place place_;
  std::string hint_;
  std::string text_;
};

/// strerror, safe in threads.
std::string errno_text(int number);

}  // namespace koord
