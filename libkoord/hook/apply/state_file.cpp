#include "hook/apply/state_file.hpp"

#include <filesystem>

#include "base/destination.hpp"
#include "base/file_stamp.hpp"
#include "base/output.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

void write_whole(const std::string& path, std::string_view bytes, unsigned mode) {
  Output out = Output::to_file(path, mode);
  out.write(bytes);
  out.finish();
}

void remove_if_present(const std::string& directory, const std::string& name) {
  const std::string path = host::child_path(directory, name);
  if (!directory.empty() && ::unlink(path.c_str()) != 0 && FileStamp::of(path).exists()) fail_to_write(path, errno);
}

void make_with_parent(const std::string& directory) {
  make_state_directory(std::filesystem::path(directory).parent_path());
  make_state_directory(directory);
}

}  // namespace

StateFile::StateFile(const HostPaths& paths, std::string_view name, unsigned mode)
    : name_(name), mode_(mode), directory_(paths.state_directory()), memory_directory_(memory_directory_of(paths)) {}

std::optional<StateFile::Text> StateFile::read() const {
  for (const std::string& directory : {memory_directory_, directory_}) {
    if (directory.empty()) continue;
    const std::string path = host::child_path(directory, name_);
    Expected<std::string> bytes = host::read_file(path);
    if (bytes) return Text{path, std::move(*bytes)};
    if (bytes.error().number != ENOENT) throw Error::could_not_run("cannot read " + bytes.error().text());
  }
  return std::nullopt;
}

bool StateFile::try_disk(std::string_view bytes) const {
  try {
    write_whole(host::child_path(directory_, name_), bytes, mode_);
  } catch (const WriteError& error) {
    if (!error.is_disk_full()) throw;
    return false;
  }
  // A writer that is killed before this leaves the earlier content in force, as if it had not begun.
  remove_if_present(memory_directory_, name_);
  return true;
}

void StateFile::write(std::string_view bytes, WhenFull when_full) const {
  if (try_disk(bytes)) return;
  if (when_full == WhenFull::fail || memory_directory_.empty())
    fail_to_write(host::child_path(directory_, name_), ENOSPC);
  make_with_parent(memory_directory_);
  write_whole(host::child_path(memory_directory_, name_), bytes, mode_);
}

void StateFile::remove() const {
  // In this order, the older one never comes back into force.
  remove_if_present(directory_, name_);
  remove_if_present(memory_directory_, name_);
}

bool StateFile::is_in_memory() const {
  return !memory_directory_.empty() && FileStamp::of(host::child_path(memory_directory_, name_)).exists();
}

void StateFile::move_to_disk() const {
  if (!is_in_memory()) return;
  if (const std::optional<Text> text = read()) try_disk(text->bytes);
}

void StateFile::remove_leftovers() const {
  for (const std::string& directory : {memory_directory_, directory_}) {
    for (const std::string& name : host::list_directory(directory).value_or(std::vector<std::string>())) {
      if (name.starts_with(name_) && name.ends_with(".tmp")) ::unlink(host::child_path(directory, name).c_str());
    }
  }
}

std::string memory_directory_of(const HostPaths& paths) {
  // Its device and inode name the state directory alike for the host, and for a pod that has it mounted elsewhere.
  const FileStamp stamp = FileStamp::of(paths.state_directory());
  return stamp.exists() ? fmt::format("{}/koordctl-hook/{}-{}", paths.run_directory(), stamp.device, stamp.inode) : "";
}

std::string make_memory_directory(const HostPaths& paths) {
  make_state_directory(paths.state_directory());
  std::string directory = memory_directory_of(paths);
  make_with_parent(directory);
  return directory;
}

void make_state_directory(const std::string& directory) {
  std::error_code error;
  if (std::filesystem::create_directories(directory, error)) {
    std::filesystem::permissions(directory, std::filesystem::perms(0755), error);
  }
  if (error) {
    throw Error::could_not_run(fmt::format("cannot create {}: {}", directory, error.message()),
                               "run as root, or see --state-dir");
  }
}

}  // namespace koord::hook
