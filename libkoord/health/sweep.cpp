#include "health/sweep.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <thread>

namespace koord::health {
namespace {

using namespace std::chrono_literals;

/// CPU time comes in ticks of 10 ms, so a shorter span says little. A longer one says little about now.
constexpr Duration shortest_span = 200ms, longest_span = 2h;

Duration since_boot() { return Clock::now().time_since_epoch(); }

}  // namespace

std::vector<double> Change::rise(const std::string& subject) const {
  const auto first = before.find(subject), second = after.find(subject);
  if (first == before.end() || second == after.end() || first->second.size() != second->second.size()) return {};
  std::vector<double> rises;
  for (std::size_t i = 0; i < first->second.size(); ++i) {
    rises.push_back(static_cast<double>(second->second[i] - std::min(first->second[i], second->second[i])));
  }
  return rises;
}

Sweep::Sweep(Environment environment, Config config, std::map<std::string, Sample> samples)
    : environment_(std::move(environment)),
      config_(std::move(config)),
      deadline_(Clock::now() + environment_.timeout - std::min<Duration>(environment_.timeout / 5, 300ms)),
      samples_(std::move(samples)) {}

bool Sweep::is_live() const {
  std::call_once(live_known_, [this] {
    struct statfs proc{};
    live_ = ::statfs(root().path("/proc").c_str(), &proc) == 0 && proc.f_type == PROC_SUPER_MAGIC;
  });
  return live_;
}

bool Sweep::shares_network() const {
  // Each network namespace has its own inode for this file, which needs no privileges, unlike ns/net.
  struct stat ours{}, nodes{};
  return ::stat("/proc/self/net/dev", &ours) == 0 && ::stat(root().path(node_view("net/dev")).c_str(), &nodes) == 0 &&
         ours.st_ino == nodes.st_ino;
}

const Settings* Sweep::settings_of(std::string_view name) const {
  const auto found = std::ranges::find(config_, name, &Settings::name);
  return found == config_.end() ? nullptr : &*found;
}

std::string Sweep::text_of(std::string_view host_path) const {
  Expected<std::string> text = root().read(host_path);
  if (!text) cannot_read(text.error());
  return *std::move(text);
}

std::string Sweep::node_view(std::string_view name) const {
  const auto under = [name](std::string_view directory) { return fmt::format("{}/{}", directory, name); };
  if (root().is_this_machine()) return under("/proc/self");
  if (!is_live()) {
    for (const char* directory : {"/proc/1", "/proc/self", "/proc"}) {
      if (root().exists(under(directory))) return under(directory);
    }
  }
  return under("/proc/1");
}

Deadline Sweep::after(Duration duration) const {
  return Clock::now() + std::min<Duration>(duration, (deadline_ - Clock::now()) * 3 / 4);
}

void Sweep::pause(Duration duration) const { std::this_thread::sleep_until(after(duration)); }

std::optional<Sample> Sweep::last_sample(const Settings& settings) {
  const std::scoped_lock lock(samples_mutex_);
  const auto found = samples_.find(settings.name);
  if (found == samples_.end() || found->second.counters.empty()) return std::nullopt;
  const Duration age = since_boot() - found->second.since_boot;
  return age < 0s || age > longest_span ? std::nullopt : std::optional(found->second);
}

Sample Sweep::take_sample(const Settings& settings) {
  const Sample sample{.since_boot = since_boot(), .counters = settings.check->sample(*this, settings)};
  const std::scoped_lock lock(samples_mutex_);
  return samples_[settings.name] = sample;
}

Deadline Sweep::second_sample_due(const std::optional<Sample>& first) const {
  const Duration window = environment_.sample_window;
  return after(first ? std::min(shortest_span, window) - (since_boot() - first->since_boot) : window);
}

Change Sweep::measure(const Settings& settings) {
  std::optional<Sample> first = last_sample(settings);
  if (!first) first = take_sample(settings);
  if (first->counters.empty()) return {};
  std::this_thread::sleep_until(second_sample_due(first));
  Sample second = take_sample(settings);
  const std::chrono::duration<double> span = second.since_boot - first->since_boot;
  return {std::move(first->counters), std::move(second.counters), span.count()};
}

std::map<std::string, Sample> Sweep::samples() {
  const std::scoped_lock lock(samples_mutex_);
  return samples_;
}

}  // namespace koord::health
