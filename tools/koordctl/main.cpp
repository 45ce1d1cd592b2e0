// Runs the program of the command that is named, as git does. Each program loads only the libraries that it needs.

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "base/platform.hpp"

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr int bad_usage = 2;
constexpr int could_not_run = 3;

struct Program {
  std::string_view command;
  /// Empty for the program that serves all the command's other verbs.
  std::string_view verb;
  /// What a build must have been given to include it.
  std::string_view build_options;
  std::string_view summary;

  std::string name(char separator) const {
    return std::string(command) + (verb.empty() ? "" : separator + std::string(verb));
  }
};

/// The first that fits is run.
constexpr Program programs[] = {
    {"simulate", "snapshot", "simulate in -Dcommands"},
    {"simulate", "", "simulate in -Dcommands",
     "Work out from files whether pods fit, and whether a release or a drain finishes"},
    {"hook", "serve", "hook in -Dcommands, and -Dgrpc=enabled"},
    {"hook", "", "hook in -Dcommands", "Set containers' cgroups and CPUs by Koordinator's rules, and explain them"},
    {"health", "", "health in -Dcommands", "Say whether this node is well, and what is wrong with it"},
    {"device-plugin", "", "health in -Dcommands, and -Dgrpc=enabled",
     "Offer a node's health as a resource, so that pods avoid sick nodes"},
};

/// The first of `candidates` that exists, each being relative to this program's own directory.
std::optional<fs::path> find_near_us(std::initializer_list<fs::path> candidates) {
  const fs::path own_directory = fs::read_symlink(koord::platform::own_program_link).parent_path();
  for (const fs::path& candidate : candidates) {
    if (fs::exists(own_directory / candidate)) return fs::canonical(own_directory / candidate);
  }
  return std::nullopt;
}

/// Installed, it is in the private directory. In a build tree it is beside us.
std::optional<fs::path> find_program(const Program& program) {
  const std::string file = "koordctl-" + program.name('-');
  return find_near_us({fs::path(KOORD_PRIVATE_DIR_FROM_BIN) / file, file});
}

void print_usage(std::ostream& out) {
  out << "Usage: koordctl COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Program& program : programs) {
    if (program.verb.empty()) out << "  " << std::left << std::setw(15) << program.command << program.summary << '\n';
  }
  out << "\nOptions:\n"
         "  -h, --help     Print this help, or after a command, that command's\n"
         "  --version      Print the version\n"
         "  --examples     Print the directory of the example files\n"
         "\nExamples:\n"
         "  koordctl simulate -f \"$(koordctl --examples)/shop\"\n"
         "  koordctl health\n"
         "\nFor details and exit codes, see man koordctl.\n";
}

/// For the shell completions, in the form that the commands use.
void print_option_list() {
  for (const Program& program : programs) {
    if (program.verb.empty()) std::cout << program.command << "\t-\t" << program.summary << '\n';
  }
  std::cout << "--help\t-\tList the commands\n--version\t-\tPrint the version\n--examples\t-\tFind the example files\n";
}

/// They are installed with us, or else in the checkout that holds our build directory.
void print_examples_directory() {
  const std::optional<fs::path> directory = find_near_us({KOORD_EXAMPLES_FROM_BIN, "../../examples"});
  if (!directory) throw std::runtime_error("the examples are not installed");
  std::cout << directory->string() << '\n';
}

/// Returns only if it cannot.
int run_program(const Program& program, const Words& arguments) {
  const std::optional<fs::path> path = find_program(program);
  if (!path) {
    std::cerr << "koordctl: error: this build of koordctl was made without \"" << program.name(' ')
              << "\"; build it with " << program.build_options << " [not-built]\n";
    return could_not_run;
  }
  std::vector<const char*> argv = {path->c_str()};
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  argv.push_back(nullptr);
  ::execv(path->c_str(), const_cast<char* const*>(argv.data()));
  throw std::system_error(errno, std::generic_category(), "cannot run " + path->string());
}

int run_command(const Words& words) {
  for (const Program& program : programs) {
    if (words[0] != program.command) continue;
    if (program.verb.empty()) return run_program(program, {words.begin() + 1, words.end()});
    if (words.size() > 1 && words[1] == program.verb) return run_program(program, {words.begin() + 2, words.end()});
  }
  // What follows the = of a misplaced option could be a password.
  std::cerr << "koordctl: error: unknown command \"" << words[0].substr(0, words[0].find('=')) << "\"\n\n";
  print_usage(std::cerr);
  return bad_usage;
}

int run(Words words) {
  if (words.empty()) {
    print_usage(std::cerr);
    return bad_usage;
  }
  const std::string first = words[0];
  const bool asks_for_help = first == "--help" || first == "-h" || first == "help";
  if (asks_for_help && words.size() > 1) {
    words.erase(words.begin());
    words.emplace_back("--help");
    return run_command(words);
  }
  if (asks_for_help) {
    print_usage(std::cout);
  } else if (first == "--version" || first == "version") {
    std::cout << "koordctl " KOORD_VERSION "\n";
  } else if (first == "--examples") {
    print_examples_directory();
  } else if (first == "--list-options") {
    print_option_list();
  } else {
    return run_command(words);
  }
  return std::cout.flush() ? 0 : could_not_run;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "koordctl: error: " << error.what() << " [could-not-run]\n";
    return could_not_run;
  }
}
