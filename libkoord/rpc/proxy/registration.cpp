#include "rpc/proxy/registration.hpp"

#include <filesystem>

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

Registration::Registration(RegistrationSettings settings, const hook::DaemonSettings& daemon)
    : settings_(std::move(settings)) {
  std::error_code error;
  const std::filesystem::file_status earlier = std::filesystem::symlink_status(settings_.path, error);
  if (exists(earlier) && !(is_regular_file(earlier) && registers_endpoint(settings_.path, settings_.host_endpoint))) {
    throw Error::could_not_run(
        fmt::format("{} is not a registration of {}, so it is left as it is", settings_.path, settings_.host_endpoint),
        "move it away, or see --enable-runtime-proxy-hook=false");
  }
  // If this fails, so does the write, which says why.
  std::filesystem::create_directories(std::filesystem::path(settings_.path).parent_path(), error);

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
  if (!settings_.proxy_fails_calls && FileStamp::of(settings_.path) == written_) ::unlink(settings_.path.c_str());
}

}  // namespace koord::proxy
