#include "base/output.hpp"

#include <fcntl.h>
#include <poll.h>

#include <cstdlib>
#include <optional>

#include "base/file_guard.hpp"
#include "base/staged_file.hpp"

namespace koord {

struct Output::Target {
  std::string name;
  /// Absent for memory.
  std::optional<Destination> destination;
  unsigned mode = 0;
  std::string memory;
  Descriptor stream;
  /// Made at the first write, so that a run that is killed while it computes leaves nothing.
  std::optional<StagedFile> staged;

  int descriptor() {
    switch (destination->kind) {
      case Destination::Kind::descriptor: return destination->descriptor;
      case Destination::Kind::stream: return stream.get();
      case Destination::Kind::file: break;
    }
    if (!staged) staged.emplace(*destination, name, mode);
    return staged->descriptor();
  }

  void write(std::string_view text) {
    if (!destination) {
      memory += text;
      return;
    }
    const int file = descriptor();
    while (!text.empty()) {
      const ssize_t written = ::write(file, text.data(), text.size());
      if (written >= 0) {
        text.remove_prefix(written);
      } else if (errno == EAGAIN) {
        pollfd ready{.fd = file, .events = POLLOUT};
        ::poll(&ready, 1, -1);
      } else if (errno != EINTR) {
        fail_to_write(name, errno);
      }
    }
  }

  /// Fails now, and not after the work. A rename needs no permission on the file itself, but a shell's `>` does.
  void check_permissions() const {
    if (::eaccess(destination->directory().c_str(), W_OK | X_OK) != 0) fail_to_write(name, errno);
    if (::eaccess(destination->path.c_str(), W_OK) != 0 && errno != ENOENT) fail_to_write(name, errno);
  }
};

Output::Output(std::unique_ptr<Target> target) : target_(std::move(target)), buffer_(new char[capacity]) {}
Output::Output(Output&&) noexcept = default;
Output::~Output() = default;

Output Output::to_memory() { return Output(std::make_unique<Target>()); }

Output Output::to_stdout() {
  auto target = std::make_unique<Target>();
  target->name = "standard output";
  target->destination = Destination::of("-");
  return Output(std::move(target));
}

Output Output::to_file(const std::string& path, unsigned mode) {
  file_guard::ensure_output(path);
  if (path == "-") return to_stdout();
  auto target = std::make_unique<Target>();
  target->name = path;
  target->mode = mode;
  const Destination& destination = target->destination.emplace(Destination::of(path));
  if (destination.kind == Destination::Kind::file) target->check_permissions();
  if (destination.kind == Destination::Kind::stream) {
    target->stream = Descriptor(::open(destination.path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    if (!target->stream) fail_to_write(path, errno);
  }
  return Output(std::move(target));
}

void Output::write_through(std::string_view text) {
  target_->write({buffer_.get(), std::exchange(used_, 0)});
  if (text.size() > capacity) {
    target_->write(text);
  } else {
    used_ = text.copy(buffer_.get(), text.size());
  }
}

void Output::finish() {
  flush();
  if (target_->staged) target_->staged->publish();
}

std::string Output::take() {
  flush();
  return std::exchange(target_->memory, {});
}

bool Output::wants_colour() const {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if (no_colour != nullptr && *no_colour != '\0') return false;
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return false;
  if (!target_->destination || target_->destination->kind == Destination::Kind::file) return false;
  return ::isatty(target_->descriptor()) == 1;
}

}  // namespace koord
