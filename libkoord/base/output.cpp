#include "base/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>

#include "base/system.hpp"

namespace koord {
namespace {

std::string directory_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

/// Renaming over a symbolic link would replace the link, not the file that it names.
std::string through_links(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(::realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : path;
}

}  // namespace

struct Output::Target {
  std::string name;
  int descriptor = -1;  // -1: memory
  Descriptor owned;
  std::string memory;
  std::string final_path;  // set while a file waits for finish()
  std::string staging_path;
  bool staged = false;  // staging_path exists

  ~Target() {
    if (staged) ::unlink(staging_path.c_str());
  }

  [[noreturn]] void fail() const { throw Error::could_not_run("cannot write " + name + ": " + errno_text(errno)); }

  void write(std::string_view text) {
    if (descriptor < 0) {
      memory += text;
      return;
    }
    while (!text.empty()) {
      const ssize_t written = ::write(descriptor, text.data(), text.size());
      if (written >= 0) {
        text.remove_prefix(written);
      } else if (errno == EAGAIN) {
        pollfd ready{.fd = descriptor, .events = POLLOUT};
        ::poll(&ready, 1, -1);
      } else if (errno != EINTR) {
        fail();
      }
    }
  }

  void open_staging(unsigned mode) {
    staging_path = fmt::format("{}.{}.tmp", final_path, ::gettid());
    ::unlink(staging_path.c_str());
    // A file without a name vanishes however the process ends. Naming it later needs /proc.
    if (::access("/proc/self/fd", F_OK) == 0) {
      owned = Descriptor(::open(directory_of(final_path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    }
    if (owned) return;
    owned = Descriptor(::open(staging_path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    staged = static_cast<bool>(owned);
  }

  void publish() {
    if (::fsync(descriptor) != 0) fail();
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor);
    if (!staged && ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, staging_path.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    staged = true;
    if (::rename(staging_path.c_str(), final_path.c_str()) != 0) fail();
    staged = false;
    const Descriptor directory(::open(directory_of(final_path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (directory) ::fsync(directory.get());
    final_path.clear();
  }
};

Output::Output(std::unique_ptr<Target> target) : target_(std::move(target)), buffer_(new char[capacity]) {}
Output::Output(Output&&) noexcept = default;
Output::~Output() = default;

Output Output::to_memory() { return Output(std::make_unique<Target>()); }

Output Output::to_stdout() {
  auto target = std::make_unique<Target>();
  target->name = "standard output";
  target->descriptor = STDOUT_FILENO;
  return Output(std::move(target));
}

Output Output::to_file(const std::string& path, unsigned mode) {
  if (path == "-") return to_stdout();
  auto target = std::make_unique<Target>();
  target->name = path;
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    target->owned = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    target->final_path = through_links(path);
    target->open_staging(mode);
    if (exists && target->owned) ::fchmod(target->owned.get(), existing.st_mode & mode);
  }
  if (!target->owned) target->fail();
  target->descriptor = target->owned.get();
  return Output(std::move(target));
}

void Output::write_through(std::string_view text) {
  target_->write({buffer_.get(), std::exchange(used_, 0)});
  if (text.size() > capacity) return target_->write(text);
  used_ = text.copy(buffer_.get(), text.size());
}

void Output::finish() {
  flush();
  if (!target_->final_path.empty()) target_->publish();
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
  return target_->descriptor >= 0 && ::isatty(target_->descriptor) == 1;
}

}  // namespace koord
