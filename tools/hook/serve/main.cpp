#include <fcntl.h>

#include <cstdlib>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/serve/daemon.hpp"

namespace koord::hook {
namespace {

std::string variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

/// koordlet's flags are Go's, which may have one dash.
std::string with_two_dashes(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const bool is_long = name.size() > 3 && name[0] == '-' && name[1] != '-' && name.find('-', 3) != std::string::npos &&
                       name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
  return is_long ? "-" + word : word;
}

void log_to(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!file || ::dup2(file.get(), STDERR_FILENO) < 0) {
    throw Error::could_not_run("cannot write " + SystemError{errno, path}.text());
  }
}

int serve(std::vector<std::string> words, std::unique_ptr<NriLink> launcher) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back((word = with_two_dashes(word)).data());
  ServeOptions options;
  options.serves_proxy = launcher == nullptr;
  const auto define = [&](cli::Command command) {
    options.add_flags(command);
    command.action([&] {
      if (!options.log_file.empty()) log_to(options.log_file);
      options.check();
      log::show_timestamps();
      if (options.verbose) log::set_level(log::Level::debug);
      run_daemon(options, std::move(launcher));
      return ExitCode::good;
    });
  };
  return cli::run(static_cast<int>(arguments.size()), arguments.data(), "koordctl hook serve",
                  "Run the hooks for the container runtime, and repair drift", define);
}

/// A runtime that launches a plugin gives it a socket and no arguments, so the flags come in its config.
int serve_launcher(int socket, const char* program) {
  try {
    auto link = std::make_unique<NriLink>(Descriptor(socket), variable("NRI_PLUGIN_NAME"), variable("NRI_PLUGIN_IDX"),
                                          ServeOptions().connect_timeout);
    std::vector<std::string> words = link->peek_config().arguments;
    words.insert(words.begin(), program);
    return serve(std::move(words), std::move(link));
  } catch (const Error& error) {
    log::error("NRI: {}", error.what());
    return static_cast<int>(error.exit_code());
  }
}

}  // namespace
}  // namespace koord::hook

int main(int argc, char** argv) {
  using namespace koord;
  const std::optional<std::int64_t> socket = parse_integer(hook::variable("NRI_PLUGIN_SOCKET"));
  if (argc == 1 && socket) return hook::serve_launcher(static_cast<int>(*socket), argv[0]);
  return hook::serve({argv, argv + argc}, nullptr);
}
