#include <fcntl.h>

#include "base/log.hpp"
#include "hook/serve/serve_options.hpp"

namespace koord::hook {
namespace {

/// koordlet's flags are Go's, which may have one dash.
std::string with_two_dashes(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const bool is_long = name.size() > 3 && name[0] == '-' && name[1] != '-' && name.find('-', 3) != std::string::npos &&
                       name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
  return is_long ? "-" + word : word;
}

void start_logging(const ServeOptions& options) {
  if (!options.log_file.empty()) {
    const Descriptor file(::open(options.log_file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!file || ::dup2(file.get(), STDERR_FILENO) < 0) {
      throw Error::could_not_run("cannot write " + SystemError{errno, options.log_file}.text());
    }
  }
  log::show_timestamps();
  if (options.verbose) log::set_level(log::Level::debug);
}

int run(std::vector<std::string> words, std::unique_ptr<nri::Link> launcher) {
  std::vector<char*> arguments;
  for (std::string& word : words) {
    word = with_two_dashes(word);
    arguments.push_back(word.data());
  }
  ServeOptions options;
  options.serves_proxy = launcher == nullptr;
  const auto define = [&](cli::Command command) {
    options.add_flags(command);
    command.action([&] {
      start_logging(options);
      hook_server::Settings settings = options.server_settings();
      hook_server::serve(std::move(settings), options.sources(), std::move(launcher));
      return ExitCode::good;
    });
  };
  return cli::run(static_cast<int>(arguments.size()), arguments.data(), "koordctl hook serve",
                  "Run the hooks for the container runtime, and repair drift", define);
}

}  // namespace
}  // namespace koord::hook

int main(int argc, char** argv) {
  using namespace koord;
  std::vector<std::string> words(argv, argv + argc);
  std::unique_ptr<nri::Link> launcher;
  try {
    // A runtime that launches a plugin gives it a socket and no arguments, so the flags come in its config.
    if (argc == 1) launcher = nri::link_from_launcher();
    if (launcher) {
      const std::vector<std::string> flags = launcher->peek_config().arguments;
      words.insert(words.end(), flags.begin(), flags.end());
    }
  } catch (const Error& error) {
    log::error("NRI: {}", error.what());
    return static_cast<int>(error.exit_code());
  }
  return hook::run(std::move(words), std::move(launcher));
}
