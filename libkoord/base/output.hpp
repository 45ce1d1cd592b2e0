#pragma once

#include <fmt/core.h>

#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace koord {

/// A buffered destination for results. A failed write (full disk, closed pipe) throws a could-not-run Error.
class Output {
 public:
  /// Collects the text for take().
  static Output to_memory();
  static Output to_stdout();
  /// The file appears, whole and synced, at finish(); until then an existing one is untouched and nothing is left
  /// behind by an error or a signal. "-" is stdout; a device or a pipe is written directly.
  static Output to_file(const std::string& path, unsigned mode = 0666);

  Output(Output&&) noexcept;
  ~Output();

  void write(std::string_view text) {
    if (text.size() > capacity - used_) return write_through(text);
    if (!text.empty()) std::memcpy(buffer_.get() + used_, text.data(), text.size());
    used_ += text.size();
  }
  void write(char letter) { write(std::string_view(&letter, 1)); }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }

  void flush() { write_through({}); }
  /// Must be called: the destructor drops what is not yet written.
  void finish();
  std::string take();

  /// True on a terminal, unless NO_COLOR is set or TERM is dumb.
  bool wants_colour() const;

 private:
  static constexpr std::size_t capacity = 64 << 10;
  struct Target;

  explicit Output(std::unique_ptr<Target> target);
  void write_through(std::string_view text);

  std::unique_ptr<Target> target_;
  std::unique_ptr<char[]> buffer_;
  std::size_t used_ = 0;
};

}  // namespace koord
