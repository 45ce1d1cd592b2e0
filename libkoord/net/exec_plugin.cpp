#include "net/exec_plugin.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/system.hpp"
#include "doc/read.hpp"

namespace koord::net {

namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void fail(const ExecPlugin& plugin, const std::string& reason, const std::string& hint = {}) {
  throw Error::could_not_run(fmt::format("the kubeconfig's exec plugin {}: {}", plugin.command.front(), reason), hint);
}

std::vector<std::string> environment_for(const ExecPlugin& plugin, bool interactive) {
  std::vector<std::string> entries = {fmt::format(
      R"(KUBERNETES_EXEC_INFO={{"apiVersion":"{}","kind":"ExecCredential","spec":{{"interactive":{}{}{}}}}})",
      plugin.api_version, interactive, plugin.cluster_json.empty() ? "" : R"(,"cluster":)", plugin.cluster_json)};
  const auto add_if_new = [&](std::string_view entry) {
    const std::string_view name = entry.substr(0, entry.find('=') + 1);
    const auto has_name = [&](const std::string& other) { return other.starts_with(name); };
    if (std::none_of(entries.begin(), entries.end(), has_name)) entries.emplace_back(entry);
  };
  std::for_each(plugin.environment.rbegin(), plugin.environment.rend(), add_if_new);
  for (char** entry = environ; *entry != nullptr; ++entry) add_if_new(*entry);
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const ExecPlugin& plugin, bool interactive, const Descriptor& output) {
  const std::vector<std::string> environment = environment_for(plugin, interactive);
  const std::vector<char*> arguments = pointers_to(plugin.command), variables = pointers_to(environment);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
  if (!interactive) ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // We ignore SIGPIPE, and the daemons block SIGTERM. The plugin must inherit neither.
  sigset_t none, all;
  ::sigemptyset(&none);
  ::sigfillset(&all);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) fail(plugin, errno_text(error), plugin.install_hint);
  return child;
}

/// Reads until the plugin exits, and not until the pipe closes: a browser that it started may hold the pipe open.
std::string output_of(const ExecPlugin& plugin, bool interactive, Duration timeout) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) fail(plugin, errno_text(errno));
  const Descriptor reader(ends[0]), writer(ends[1]);
  const pid_t child = spawn(plugin, interactive, writer);
  const Clock::time_point deadline = interactive ? Clock::time_point::max() : Clock::now() + timeout;
  std::string output;
  int status = 0;
  for (bool exited = false; !exited;) {
    exited = ::waitpid(child, &status, WNOHANG) != 0;
    pollfd readable{reader.get(), POLLIN};
    constexpr std::size_t most = 1 << 20;
    for (int wait_ms = exited ? 0 : 10; output.size() < most && ::poll(&readable, 1, wait_ms) > 0; wait_ms = 0) {
      char block[4096];
      output.append(block, std::max<ssize_t>(0, ::read(reader.get(), block, sizeof block)));
    }
    if (exited || (output.size() < most && Clock::now() < deadline)) continue;
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    fail(plugin, output.size() < most ? "no answer in " + duration_text(timeout) : "printed too much");
  }
  if (WIFSIGNALED(status)) fail(plugin, fmt::format("killed by signal {}", WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) fail(plugin, fmt::format("exited with {}", WEXITSTATUS(status)));
  return output;
}

std::optional<Credential> decode(const ExecPlugin& plugin, const std::string& output) try {
  const doc::Document document = doc::parse(output, "output");
  const doc::Field root = document.root(), status = root["status"];
  if (root["kind"].string() != "ExecCredential" || root["apiVersion"].string() != plugin.api_version) return {};
  Credential credential{status["token"].text(),
                        {.bytes = status["clientCertificateData"].text()},
                        {.bytes = status["clientKeyData"].text()}};
  if (status["expirationTimestamp"]) credential.expiry = status["expirationTimestamp"].timestamp();
  if (credential.certificate.empty() != credential.key.empty()) return {};
  if (credential.token.empty() && credential.certificate.empty()) return {};
  return credential;
} catch (const Error&) {
  return {};
}

}  // namespace

Credential run_exec_plugin(const ExecPlugin& plugin, Duration timeout) {
  const bool interactive = plugin.terminal != ExecPlugin::Terminal::never && ::isatty(STDIN_FILENO) == 1;
  if (plugin.terminal == ExecPlugin::Terminal::always && !interactive) fail(plugin, "it needs a terminal");
  const std::optional<Credential> credential = decode(plugin, output_of(plugin, interactive, timeout));
  if (!credential) {
    fail(plugin,
         fmt::format("it printed no {} ExecCredential with a token, or a certificate and key", plugin.api_version));
  }
  return *credential;
}

}  // namespace koord::net
