#include "base/file_guard.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>

#include "base/destination.hpp"
#include "base/error.hpp"

namespace koord::file_guard {
namespace {

struct GuardedOutput {
  std::string spelling;
  Destination destination;
  std::vector<std::string> replaceable;

  std::string name() const { return spelling == "-" ? "standard output" : spelling; }
};

/// Paths are kept, and not inodes: while a daemon runs, a replaced file's inode may be given to another.
struct GuardedFiles {
  std::mutex mutex;
  std::set<std::string> inputs;
  std::vector<GuardedOutput> outputs;
};

GuardedFiles& guarded_files() {
  // Never destroyed, as a thread may still read while the process exits.
  static auto* const files = new GuardedFiles;
  return *files;
}

using FileStatus = std::optional<struct stat>;

FileStatus status_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? FileStatus(status) : std::nullopt;
}

FileStatus status_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? FileStatus(status) : std::nullopt;
}

FileStatus status_of(const Destination& destination) {
  if (destination.kind == Destination::Kind::descriptor) return status_of(destination.descriptor);
  return status_of(destination.path);
}

bool is_same_file(const FileStatus& a, const FileStatus& b) {
  return a && b && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void keep_apart(const std::string& input, const GuardedOutput& output) {
  const FileStatus written = status_of(output.destination);
  if (!written || !S_ISREG(written->st_mode)) return;
  if (!is_same_file(written, input == "-" ? status_of(STDIN_FILENO) : status_of(input))) return;
  if (std::ranges::count(output.replaceable, input) > 0) return;
  throw Error::bad_input("is an input, and writing to " + output.name() + " would destroy it",
                         {.file = input == "-" ? "<stdin>" : input}, "write to another file");
}

bool leads_to_one_place(const Destination& a, const Destination& b) {
  if (a.kind == Destination::Kind::descriptor && a.descriptor == b.descriptor) return true;
  // A terminal or /dev/null can take any number of outputs.
  if (const FileStatus status = status_of(a)) return !S_ISCHR(status->st_mode) && is_same_file(status, status_of(b));
  return a.file_name() == b.file_name() && is_same_file(status_of(a.directory()), status_of(b.directory()));
}

void check_standard_streams(const GuardedOutput& output) {
  if (output.destination.kind != Destination::Kind::file) return;
  const FileStatus file = status_of(output.destination);
  if (is_same_file(file, status_of(STDOUT_FILENO)) || is_same_file(file, status_of(STDERR_FILENO))) {
    throw Error::bad_input("standard output or standard error goes to this file, and would be lost",
                           {.file = output.spelling}, "write to another file, or to /dev/stdout");
  }
}

void add_checked(GuardedOutput output, GuardedFiles& files) {
  for (const GuardedOutput& other : files.outputs) {
    if (!leads_to_one_place(output.destination, other.destination)) continue;
    throw Error::bad_input("two outputs go to one place: " + other.name() + " and " + output.name(), {},
                           "give each a file of its own");
  }
  check_standard_streams(output);
  for (const std::string& input : files.inputs) keep_apart(input, output);
  files.outputs.push_back(std::move(output));
}

}  // namespace

void check_input(const std::string& path) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  for (const GuardedOutput& output : files.outputs) keep_apart(path, output);
}

void add_input(const std::string& path) {
  check_input(path);
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  files.inputs.insert(path);
}

void add_output(const std::string& path, const std::vector<std::string>& replaceable) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  add_checked({path, Destination::of(path), replaceable}, files);
}

void ensure_output(const std::string& path) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  if (std::ranges::count(files.outputs, path, &GuardedOutput::spelling) > 0) return;
  add_checked({path, Destination::of(path), {}}, files);
}

void reset() {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  files.inputs.clear();
  files.outputs.clear();
}

}  // namespace koord::file_guard
