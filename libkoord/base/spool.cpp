#include "base/spool.hpp"

#include <fcntl.h>

namespace koord {
namespace {

Descriptor nameless_file() {
  const std::string directory = environment_variable("TMPDIR");
  std::string path = (directory.empty() ? "/tmp" : directory) + "/koordctl-XXXXXX";
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

}  // namespace

Spool::Extent Spool::append(std::string_view bytes) {
  constexpr std::size_t most_in_memory = 2 << 20;
  if (can_write_ && tail_.size() + bytes.size() > most_in_memory) can_write_ = move_tail_to_file();
  const Extent extent{bytes_in_file_ + tail_.size(), bytes.size()};
  tail_ += bytes;
  return extent;
}

bool Spool::move_tail_to_file() {
  if (!file_) file_ = nameless_file();
  // A file is written in part only when its disk is full.
  if (!file_ || ::write(file_.get(), tail_.data(), tail_.size()) != std::ssize(tail_)) return false;
  bytes_in_file_ += tail_.size();
  tail_.clear();
  return true;
}

std::string Spool::read(Extent extent) const {
  if (extent.offset >= bytes_in_file_) return tail_.substr(extent.offset - bytes_in_file_, extent.length);
  std::string bytes(extent.length, '\0');
  if (::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(extent.offset)) != std::ssize(bytes)) {
    throw Error::could_not_run("cannot read a temporary file back: " + errno_text(errno), "set TMPDIR to another disk");
  }
  return bytes;
}

}  // namespace koord
