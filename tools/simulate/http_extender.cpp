#include "simulate/http_extender.hpp"

#include <fmt/core.h>

#include <atomic>

#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "net/base64.hpp"
#include "net/http.hpp"
#include "net/small_file.hpp"
#include "net/url.hpp"
#include "sim/framework/record.hpp"
#include "sim/framework/world.hpp"
#include "simulate/extender_messages.hpp"

namespace koord::simulate {
namespace {

net::Tls tls_of(const sim::ExtenderConfig& config) {
  const auto pem = [&](const std::string& file, const std::string& data) -> net::Pem {
    if (data.empty()) return {.bytes = file.empty() ? "" : net::read_small_file(file)};
    const std::optional<std::string> bytes = net::from_base64(data);
    if (!bytes) throw Error::bad_input("tlsConfig holds data that is not base64", config.place);
    return {.bytes = *bytes};
  };
  const sim::ExtenderConfig::Tls& written = config.tls;
  net::Tls tls{pem(written.ca_file, written.ca_data), pem(written.cert_file, written.cert_data),
               pem(written.key_file, written.key_data), written.server_name};
  tls.skip_verification = written.insecure || (config.enable_https && tls.authority.empty());
  return tls;
}

class HttpExtender : public sim::Extender {
 public:
  explicit HttpExtender(const sim::ExtenderConfig& written) : Extender(written), tls_(tls_of(written)) {}

  Reply<Filtered> filter(const sim::World& world, sim::Attempt& attempt, std::span<const sim::NodeId> nodes) override {
    return call<Filtered>("filter", config.filter_verb, attempt,
                          extender_messages::nodes_request(config, world.catalog(), attempt.id, nodes),
                          [&](const doc::Field& reply) {
                            return extender_messages::read_filtered(reply, config, world.catalog(), nodes);
                          });
  }

  Reply<std::vector<std::pair<sim::NodeId, std::int64_t>>> prioritize(const sim::World& world, sim::Attempt& attempt,
                                                                      std::span<const sim::NodeId> nodes) override {
    return call<std::vector<std::pair<sim::NodeId, std::int64_t>>>(
        "prioritize", config.prioritize_verb, attempt,
        extender_messages::nodes_request(config, world.catalog(), attempt.id, nodes),
        [&](const doc::Field& reply) { return extender_messages::read_scores(reply, world.catalog()); });
  }

  Reply<std::vector<sim::Candidate>> preempt(const sim::World& world, sim::Attempt& attempt,
                                             const std::vector<sim::Candidate>& candidates) override {
    return call<std::vector<sim::Candidate>>(
        "preempt", config.preempt_verb, attempt,
        extender_messages::preempt_request(config, world.catalog(), attempt.id, candidates),
        [&](const doc::Field& reply) { return extender_messages::read_candidates(reply, config, world.cluster()); });
  }

 private:
  /// Otherwise a dead extender would cost its whole timeout for every pod.
  static constexpr int most_silences = 3;

  template <typename T, typename Read>
  Reply<T> call(std::string_view role, const std::string& verb, sim::Attempt& attempt, std::string body, Read read) {
    const std::string url = config.url_prefix.substr(0, config.url_prefix.find_last_not_of('/') + 1) + "/" + verb;
    const Reply<std::string> text = post(url, verb, std::move(body));
    if (!text) return tl::unexpected(text.error());
    try {
      const doc::Document reply = doc::parse_json(*text, "the reply of " + url);
      T result = read(reply.root());
      if (attempt.record != nullptr) {
        const auto write = [&](doc::Writer& out) { out.value(reply.root().value()); };
        attempt.record->replies.push_back({role, config.url_prefix, doc::json_text(write)});
      }
      return result;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::bad_input) throw;
      return tl::unexpected<std::string>(error.what());
    }
  }

  Reply<std::string> post(const std::string& url, const std::string& verb, std::string body) {
    if (silences_ >= most_silences) {
      return tl::unexpected(
          fmt::format("{} is not called any more: {} calls in a row got no answer", config.url_prefix, most_silences));
    }
    net::Response response;
    try {
      response = client_.send({.method = "POST",
                               .url = url,
                               .headers = {"Content-Type: application/json"},
                               .body = std::move(body),
                               .tls = tls_,
                               .timeout = config.timeout});
    } catch (const Error& error) {
      ++silences_;
      return tl::unexpected(error.message());
    }
    silences_ = 0;
    if (response.status == 200) return std::move(response.body);
    return tl::unexpected(fmt::format("failed {} with extender at URL {}, code {}", verb, url, response.status));
  }

  const net::Tls tls_;
  net::HttpClient client_;
  std::atomic<int> silences_ = 0;
};

}  // namespace

sim::Extenders connect_extenders(const sim::Config& config, bool allowed, kube::Notes& notes) {
  sim::Extenders extenders;
  for (const sim::ExtenderConfig& extender : config.extenders) {
    if (!allowed) {
      if (!extender.ignorable) {
        throw Error::not_modelled("an HTTP extender decides where pods go", extender.place,
                                  fmt::format("--allow-extenders sends pods and nodes to {}", extender.url_prefix));
      }
      notes.warn("extender-not-called", extender.place,
                 "this extender is ignorable, and is not called without --allow-extenders");
      continue;
    }
    if (!net::Url::parse(extender.url_prefix)) {
      throw Error::bad_input("urlPrefix must be an http:// or https:// URL, with no user or password", extender.place);
    }
    net::require_http();
    if (!extender.bind_verb.empty()) {
      notes.assume(
          "extender-not-asked-to-bind",
          fmt::format("extender {} is never asked to bind, and is taken to accept every pod that it would bind",
                      extender.url_prefix));
    }
    extenders.push_back(std::make_shared<HttpExtender>(extender));
  }
  return extenders;
}

}  // namespace koord::simulate
