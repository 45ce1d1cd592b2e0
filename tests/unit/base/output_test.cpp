#include "base/output.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/file_guard.hpp"

using namespace koord;

namespace {

/// A directory with one file, "old".
struct OutputDirectory {
  OutputDirectory() : directory(std::filesystem::temp_directory_path() / "koord-output-XXXXXX") {
    REQUIRE(::mkdtemp(directory.data()) != nullptr);
    std::ofstream(path("old")) << "before";
    file_guard::reset();
  }
  ~OutputDirectory() {
    file_guard::reset();
    std::filesystem::remove_all(directory);
  }

  std::string path(std::string_view name) const { return directory + "/" + std::string(name); }
  std::string content(std::string_view name) const {
    std::string word;
    std::ifstream(path(name)) >> word;
    return word;
  }
  long entries() const { return std::distance(std::filesystem::directory_iterator(directory), {}); }

  std::string directory;
};

}  // namespace

TEST_CASE_FIXTURE(OutputDirectory, "a file changes only at finish, and may be written again") {
  for (const std::string text : {"first", "second"}) {
    const std::string before = content("old");
    Output out = Output::to_file(path("old"));
    out.write(text);
    out.flush();
    CHECK(content("old") == before);
    out.finish();
    CHECK(content("old") == text);
  }
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(OutputDirectory, "an output that is dropped or interrupted leaves nothing") {
  Output::to_file(path("old")).flush();
  const pid_t child = ::fork();
  if (child == 0) {
    Output out = Output::to_file(path("old"));
    out.flush();
    std::raise(SIGHUP);
    ::_exit(0);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  CHECK(WIFSIGNALED(status));
  CHECK(content("old") == "before");
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(OutputDirectory, "a private file is its owner's alone, whatever it replaces") {
  using std::filesystem::perms;
  std::filesystem::permissions(path("old"), perms::all);
  for (const char* name : {"old", "new"}) {
    Output::to_private_file(path(name)).finish();
    CHECK(std::filesystem::status(path(name)).permissions() == (perms::owner_read | perms::owner_write));
  }
}

TEST_CASE_FIXTURE(OutputDirectory, "an input and an output clash, whichever comes first") {
  SUBCASE("the input") {
    file_guard::add_input(path("old"));
    CHECK_THROWS_AS(Output::to_file(path("./old")), Error);
  }
  SUBCASE("the output") {
    file_guard::add_output(path("old"), {path("old")});
    CHECK_NOTHROW(file_guard::add_input(path("old")));
    CHECK_THROWS_AS(file_guard::add_input(path("./old")), Error);
  }
}

TEST_CASE_FIXTURE(OutputDirectory, "an output that cannot be written fails before the work, with a code") {
  try {
    Output::to_file(path("absent/file"));
    FAIL("opened");
  } catch (const Error& error) {
    CHECK(error.within({.file = "outer"}).code() == "cannot-write");
  }
}
