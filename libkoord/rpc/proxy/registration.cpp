#include "rpc/proxy/registration.hpp"

#include <filesystem>

#include "base/destination.hpp"
#include "base/log.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "host/root.hpp"

namespace koord::proxy {
namespace {

bool registers_endpoint(const std::string& path, const std::string& endpoint) {
  try {
    return doc::parse_json(host::read_file(path).value_or(""), path).root()["remote-endpoint"].string("") == endpoint;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Registration::Registration(RegistrationSettings settings, hook::Daemon& daemon) : settings_(std::move(settings)) {
  std::error_code error;
  const std::filesystem::file_status earlier = std::filesystem::symlink_status(settings_.path, error);
  if (exists(earlier) && !(is_regular_file(earlier) && registers_endpoint(settings_.path, settings_.host_endpoint))) {
    throw Error::could_not_run(
        fmt::format("{} is not a registration of {}, so it is left as it is", settings_.path, settings_.host_endpoint),
        "move it away, or see --enable-runtime-proxy-hook=false");
  }
  try {
    write(daemon.settings());
  } catch (const WriteError& failure) {
    if (!failure.is_disk_full()) throw;
    const std::string notice = fmt::format("the runtime proxy may not know of us yet: {}", failure.what());
    log::warning("{}", notice);
    daemon.troubles().set("proxy", {.notices = {notice}});
    retrying_ = std::jthread([this, &daemon](const std::stop_token& stop) { write_once_there_is_room(daemon, stop); });
  }
}

void Registration::write_once_there_is_room(hook::Daemon& daemon, const std::stop_token& stop) {
  const Duration interval = daemon.settings().reconcile_interval;
  hook::Alarm pause;
  while (!stop.stop_requested()) {
    try {
      write(daemon.settings());
      daemon.troubles().set("proxy", {});
      log::info("registered with the runtime proxy");
      return;
    } catch (const Error&) {
      pause.sleep(stop, interval, interval);
    }
  }
}

void Registration::write(const hook::DaemonSettings& daemon) {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::path(settings_.path).parent_path(), error);
  if (error) fail_to_write(settings_.path, error.value());

  std::vector<std::string_view> stages;
  for (const hook::Trigger trigger : hook::runtime_triggers) {
    if (daemon.answers(trigger)) stages.push_back(hook::stage_name(trigger));
  }
  Output out = Output::to_file(settings_.path, 0644);
  doc::json_writer(out)
      ->begin_object()
      .member("remote-endpoint", settings_.host_endpoint)
      .member("failure-policy", settings_.proxy_fails_calls ? "Fail" : "Ignore")
      .array_member("runtime-hooks", stages)
      .end();
  out.finish();
  written_ = FileStamp::of(settings_.path);
}

Registration::~Registration() {
  retrying_ = {};
  if (!settings_.proxy_fails_calls && FileStamp::of(settings_.path) == written_) ::unlink(settings_.path.c_str());
}

}  // namespace koord::proxy
