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
  /// The file appears, whole and synced, at finish(). Until then an existing one is untouched, and an error or an
  /// interruption leaves nothing behind. Links are followed. A file that is replaced keeps its owner, its group and
  /// those of its permissions that are in `mode`. "-", /dev/fd/N, a device and a pipe are written directly.
  /// A path that leads to an input or to another output is bad input: see file_guard.hpp.
  static Output to_file(const std::string& path, unsigned mode = 0666);
  /// For what may hold secrets: only its owner can read the file, whatever the umask and the old file allowed.
  static Output to_private_file(const std::string& path) { return to_file(path, 0600); }

  Output(Output&&) noexcept;
  ~Output();

  void write(std::string_view text) {
    if (text.size() > capacity - used_) {
      write_through(text);
      return;
    }
    if (!text.empty()) std::memcpy(buffer_.get() + used_, text.data(), text.size());
    used_ += text.size();
  }
  void write(char letter) { write(std::string_view(&letter, 1)); }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }

  void flush() { write_through({}); }
  /// Must be called, once: the destructor drops what is not yet written.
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
