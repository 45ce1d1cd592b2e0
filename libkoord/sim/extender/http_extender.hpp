#pragma once

#include <atomic>

#include "net/http.hpp"
#include "sim/extender/replies.hpp"

namespace koord::sim::extender {

/// Calls an extender as kube-scheduler's pkg/scheduler/extender.go does. Where we cannot learn what it would have told
/// kube-scheduler, there is a gap in the run's notes. If the user accepts that, the verb changes nothing.
class HttpExtender : public Extender {
 public:
  /// If `is_allowed`, this checks the URLs, reads the TLS files and loads libcurl, and throws an Error if it cannot.
  HttpExtender(const ExtenderConfig& written, bool is_allowed);

  Reply<Filtered> filter(World& world, Attempt& attempt, std::span<const NodeId> nodes) override;
  Reply<Scores> prioritize(World& world, Attempt& attempt, std::span<const NodeId> nodes) override;
  Reply<std::vector<Candidate>> preempt(World& world, Attempt& attempt,
                                        const std::vector<Candidate>& candidates) override;

 private:
  struct Verb {
    std::string_view name;    // "filter"
    const std::string& path;  // as configured
    /// kube-scheduler fails the pod's attempt if the call fails.
    bool is_needed;
  };

  /// `request()` gives the body to send, and `read(reply)` the result. `unchanged` is the result after a gap.
  template <typename T, typename MakeRequest, typename Read>
  Reply<T> call(const Verb& verb, Attempt& attempt, kube::Notes& notes, T unchanged, MakeRequest request, Read read);
  /// Throws an HttpError unless the extender answers.
  net::Response post(const Verb& verb, std::string body);
  /// Whether kube-scheduler would have gone on where we stopped for the sake of the pod's secrets.
  bool is_refused_only_here(const net::HttpError& error) const;
  net::Url url_of(const std::string& verb_path) const;

  const bool is_allowed_;
  net::Tls tls_;
  const net::ProxyRules proxies_ = net::ProxyRules::from_environment();
  net::HttpClient client_;
  /// The calls in a row that timed out.
  std::atomic<int> timeouts_ = 0;
};

}  // namespace koord::sim::extender
