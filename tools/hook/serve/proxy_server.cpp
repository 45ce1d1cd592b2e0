#include "hook/serve/proxy_server.hpp"

#include <dlfcn.h>
#include <netdb.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/log.hpp"
#include "doc/writer.hpp"
#include "hook/serve/footprint.hpp"
#include "hook/serve/grpc_server.hpp"
#include "hook/serve/nri_link.hpp"
#include "hook/serve/proxy_hooks.hpp"
#include "net/unix_socket.hpp"
#include "net/url.hpp"

namespace koord::hook {
namespace {

constexpr char way_out[] = "see --runtime-hooks-addr, or --enable-runtime-proxy-hook=false";

void make_parent(const std::string& path, unsigned mode) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos || slash == 0) return;
  const Expected<void> made = make_directories(path.substr(0, slash), mode);
  if (!made) throw Error::could_not_run("cannot create " + made.error().text(), "see --enable-runtime-proxy-hook");
}

Descriptor listen_at(const sockaddr* address, socklen_t size, const std::string& name) {
  Descriptor socket(::socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Nobody can connect before listen(), by when only we may.
  if (!socket || ::bind(socket.get(), address, size) != 0 ||
      (address->sa_family == AF_UNIX && ::chmod(name.c_str(), 0600) != 0) || ::listen(socket.get(), SOMAXCONN) != 0) {
    throw Error::could_not_run("cannot listen on " + SystemError{errno, name}.text(), way_out);
  }
  return socket;
}

Descriptor listen_on_socket(const std::string& path) {
  const Expected<Descriptor> rival = net::connect_to_socket(path);
  if (rival || rival.error().number == EAGAIN) {
    throw Error::could_not_run(fmt::format("another hook server, such as koordlet's, listens on {}", path), way_out);
  }
  if (rival.error().number == ENAMETOOLONG) throw Error::bad_input(rival.error().text(), {}, way_out);
  make_parent(path, 0700);
  if (struct stat stale{}; ::lstat(path.c_str(), &stale) == 0 && S_ISSOCK(stale.st_mode)) ::unlink(path.c_str());
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, path.size());
  return listen_at(reinterpret_cast<const sockaddr*>(&address), sizeof address, path);
}

/// "HOST:PORT", "[IPv6]:PORT", or ":PORT" for every interface.
Descriptor listen_on_port(const std::string& address) {
  const auto parts = net::HostAndPort::parse(address);
  std::string host = parts ? parts->host : "";
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  const addrinfo wanted{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (!parts || parts->port.empty() ||
      ::getaddrinfo(host.empty() ? nullptr : host.c_str(), parts->port.c_str(), &wanted, &found) != 0) {
    throw Error::bad_input(fmt::format("--runtime-hooks-addr: \"{}\" is not HOST:PORT", address));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(found, ::freeaddrinfo);
  log::warning("whoever can reach {} can have cgroups written; a Unix socket admits only root", address);
  return listen_at(found->ai_addr, found->ai_addrlen, address);
}

/// gRPC's libraries would double the memory of a daemon that no proxy ever calls.
std::unique_ptr<GrpcServer> load_grpc(GrpcServer::Handler handler) {
  // Loading them is the peak of the daemon's memory, so the rest makes room first.
  unmap_read_only_pages();
  void* module = ::dlopen("$ORIGIN/libkoord-grpc.so", RTLD_LAZY);
  void* make = module != nullptr ? ::dlsym(module, "koord_make_grpc_server") : nullptr;
  if (make == nullptr) throw Error::could_not_run(::dlerror());
  return std::unique_ptr<GrpcServer>(reinterpret_cast<decltype(&koord_make_grpc_server)>(make)(std::move(handler)));
}

void write_registration(const ProxySettings& settings, const Agent& agent) {
  std::vector<std::string_view> stages;
  for (const Stage stage : {Stage::sandbox, Stage::create, Stage::update}) {
    if (agent.answers_at(stage)) stages.push_back(stage_name(stage));
  }
  make_parent(settings.registration, 0755);
  Output out = Output::to_file(settings.registration, 0644);
  doc::json_writer(out)
      ->begin_object()
      .member("remote-endpoint", settings.host_endpoint)
      .member("failure-policy", settings.proxy_fails_calls ? "Fail" : "Ignore")
      .array_member("runtime-hooks", stages)
      .end();
  out.finish();
}

}  // namespace

ProxyServer::ProxyServer(ProxySettings settings, const Hooks& hooks)
    : settings_(std::move(settings)),
      hooks_(hooks),
      listener_(settings_.is_tcp ? listen_on_port(settings_.address) : listen_on_socket(settings_.address)) {
  if (!settings_.registration.empty()) write_registration(settings_, hooks.agent);
  log::info("serving the runtime proxy on {}", settings_.address);
  thread_ = std::thread([this] { accept_connections(); });
}

ProxyServer::~ProxyServer() {
  // Under Fail, the operator wants no container to start without us.
  if (!settings_.registration.empty() && !settings_.proxy_fails_calls) ::unlink(settings_.registration.c_str());
  if (!settings_.is_tcp) ::unlink(settings_.address.c_str());
  ::shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

void ProxyServer::accept_connections() {
  std::unique_ptr<GrpcServer> server;
  while (true) {
    Descriptor connection(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!connection && errno == EINVAL) return;  // shut down
    try {
      if (!connection) throw Error::could_not_run(errno_text(errno));
      if (!server) server = load_grpc(std::bind_front(answer_proxy, std::cref(hooks_)));
      server->serve(std::move(connection));
    } catch (const Error& error) {
      log::error("cannot take the runtime proxy's connection: {}", error.what());
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

}  // namespace koord::hook
