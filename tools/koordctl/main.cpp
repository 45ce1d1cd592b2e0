// Runs the binary of the subcommand named, as git does. It loads no library of ours, so it costs next to nothing.

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

struct Subcommand {
  const char* name;
  const char* summary;
};

constexpr Subcommand subcommands[] = {
    {"simulate", "Decide where pods would land, as kube-scheduler does, from files"},
    {"hook", "Plan, apply, undo or serve Koordinator's runtime hooks"},
    {"health", "Check a node's health"},
    {"device-plugin", "Advertise a node's health to kubelet as a resource"},
};

constexpr int bad_usage = 2, could_not_run = 3;

void print_usage(std::FILE* stream) {
  std::fputs("Usage: koordctl COMMAND [OPTIONS]\n\nCommands:\n", stream);
  for (const Subcommand& subcommand : subcommands) {
    std::fprintf(stream, "  %-15s%s\n", subcommand.name, subcommand.summary);
  }
  std::fputs(
      "\nkoordctl COMMAND --help lists a command's options, and koordctl --version prints the version.\n"
      "koordctl --examples prints the directory of the example files.\n",
      stream);
}

/// For the shell completions, in the form that the subcommands use.
void print_option_list() {
  for (const Subcommand& subcommand : subcommands) std::printf("%s\t-\t%s\n", subcommand.name, subcommand.summary);
  std::fputs("--help\t-\tList the commands\n--version\t-\tPrint the version\n--examples\t-\tFind the example files\n",
             stdout);
}

/// Returns only if there is no such binary. In a build tree it is beside us; installed, in the private directory.
bool try_to_run(const char* own_directory, const char* command, const char* verb, char** arguments) {
  for (const char* directory : {KOORD_PRIVATE_DIR_FROM_BIN, "."}) {
    char path[2 * PATH_MAX];
    std::snprintf(path, sizeof path, "%s/%s/koordctl-%s%s%.64s", own_directory, directory, command,
                  *verb != '\0' ? "-" : "", verb);
    char* const word = arguments[0];
    arguments[0] = path;
    ::execv(path, arguments);
    arguments[0] = word;
    if (errno == ENOENT) continue;
    std::fprintf(stderr, "error: cannot run %s: %s\n", path, std::strerror(errno));
    return false;
  }
  return true;
}

bool find_own_directory(char (&path)[PATH_MAX]) {
  if (::readlink("/proc/self/exe", path, sizeof path - 1) <= 0) {
    std::fprintf(stderr, "error: cannot find koordctl's own path: /proc/self/exe: %s\n", std::strerror(errno));
    return false;
  }
  *std::strrchr(path, '/') = '\0';
  return true;
}

int run(const char* command, char** arguments) {
  char own_path[PATH_MAX] = {};
  if (!find_own_directory(own_path)) return could_not_run;
  // A verb with a binary of its own, such as `hook serve`, keeps its libraries out of the other verbs.
  const char* verb = arguments[1] != nullptr ? arguments[1] : "";
  const bool is_word = *verb != '\0' && *verb != '-' && std::strchr(verb, '/') == nullptr;
  if (is_word && !try_to_run(own_path, command, verb, arguments + 1)) return could_not_run;
  if (try_to_run(own_path, command, "", arguments)) {
    std::fprintf(stderr, "error: this build of koordctl was made without \"%s\"\n", command);
  }
  return could_not_run;
}

int finish_stdout() { return std::fflush(stdout) == 0 ? 0 : could_not_run; }

/// They are installed with us, or else in the checkout that holds our build directory.
int print_examples_directory() {
  char own_path[PATH_MAX] = {}, path[PATH_MAX];
  if (!find_own_directory(own_path)) return could_not_run;
  for (const char* directory : {KOORD_EXAMPLES_FROM_BIN, "../../examples"}) {
    char relative[2 * PATH_MAX];
    std::snprintf(relative, sizeof relative, "%s/%s", own_path, directory);
    if (::realpath(relative, path) != nullptr) return std::puts(path), finish_stdout();
  }
  std::fputs("error: the examples are not installed\n", stderr);
  return could_not_run;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return print_usage(stderr), bad_usage;
  std::string_view word = argv[1];
  if (word == "--version" || word == "version") return std::puts("koordctl " KOORD_VERSION), finish_stdout();
  if (word == "--examples") return print_examples_directory();
  if (word == "--list-options") return print_option_list(), finish_stdout();
  if (word == "--help" || word == "-h" || word == "help") {
    if (argc == 2) return print_usage(stdout), finish_stdout();
    static char help_option[] = "--help";
    word = argv[2];
    std::memmove(argv + 1, argv + 2, (argc - 2) * sizeof *argv);
    argv[argc - 1] = help_option;
  }
  for (const Subcommand& subcommand : subcommands) {
    if (word == subcommand.name) return run(subcommand.name, argv + 1);
  }
  std::fprintf(stderr, "error: unknown command \"%s\"\n\n", word.data());
  return print_usage(stderr), bad_usage;
}
