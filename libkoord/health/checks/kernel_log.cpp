// Source: the kernel's log (kernel/printk/printk.c). kernel_faults.cpp says which messages count.

#include <algorithm>

#include "health/checks/check.hpp"
#include "health/checks/kernel_faults.hpp"
#include "health/sources/block_devices.hpp"

namespace koord::health {
namespace {

/// Tells the faults of pods' own volumes from the node's. When in doubt, a device is the node's.
class PodDevices {
 public:
  /// `remembered` is kept up to date.
  PodDevices(NodeView& node, std::set<std::string>& remembered) : node_(node), remembered_(remembered) {}

  bool contains(const std::string& device) {
    try {
      if (!use_) use_ = read_block_device_use(node_);
    } catch (const Error&) {
      return false;
    }
    if (use_->with_pod_volumes.contains(device)) remembered_.insert(device);
    if (use_->with_node_data.contains(device)) remembered_.erase(device);
    return remembered_.contains(device);
  }

 private:
  NodeView& node_;
  std::set<std::string>& remembered_;
  std::optional<BlockDeviceUse> use_;
};

/// A message that reports a fault.
struct LoggedFault {
  KernelFault fault;
  KernelMessage message;
};

/// Each kind is counted, and shows its latest message.
Readings readings_by_kind(const std::vector<LoggedFault>& faults) {
  std::map<std::string_view, Reading> by_kind;
  for (const auto& [fault, message] : faults) {
    const std::string age = duration_text(std::chrono::floor<std::chrono::seconds>(message.age));
    Reading& reading = by_kind[fault.kind];
    reading = {.subject = std::string(fault.kind),
               .status = fault.status,
               .value = reading.value.value_or(0) + 1,
               .text = fmt::format("{} {} ago: {}", fault.kind, age, message.text)};
  }
  Readings readings;
  for (auto& [kind, reading] : by_kind) readings.push_back(std::move(reading));
  return readings;
}

/// The latest of each kind.
std::vector<LastingMessage> lasting_messages(const std::vector<LoggedFault>& faults, Duration now) {
  std::map<std::string_view, LastingMessage> by_kind;
  for (const auto& [fault, message] : faults) {
    if (fault.lasts) by_kind[fault.kind] = {message.position, now - message.age, message.text};
  }
  std::vector<LastingMessage> messages;
  for (auto& [kind, message] : by_kind) messages.push_back(std::move(message));
  return messages;
}

class KernelLog final : public Check {
 public:
  explicit KernelLog(CheckOptions& options)
      : lookback_(options.take_duration("lookback").value_or(default_log_lookback)),
        ignored_texts_(options.take_texts("ignore")),
        warning_texts_(options.take_texts("warningTexts")),
        critical_texts_(options.take_texts("criticalTexts")),
        is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    LogMemory memory = node.earlier_log_memory();
    const Expected<KernelMessages>& log = node.kernel_messages();
    if (!log) {
      const int error = log.error().number;
      // A check that has been reading the log must not fall silent, least of all with a fault on record.
      const bool is_expected = is_named_ || !memory.lasting.empty();
      if (is_expected || (error != ENOENT && error != EPERM && error != EACCES)) cannot_read(log.error());
      return skipped(fmt::format("needs CAP_SYSLOG or /dev/kmsg ({})", errno_text(error)));
    }

    PodDevices pod_devices(node, memory.pod_devices);
    std::vector<LoggedFault> faults;
    for (KernelMessage& message : messages_to_judge(*log, memory)) {
      std::optional<KernelFault> fault = classify(message.text);
      if (!fault) continue;
      if (!fault->device.empty() && pod_devices.contains(fault->device)) {
        fault = KernelFault{.kind = "error on a pod's volume", .status = Status::warning};
      }
      faults.push_back({*std::move(fault), std::move(message)});
    }
    memory.cursor = log->cursor;
    memory.lasting = lasting_messages(faults, log->cursor.read_at);
    node.keep_log_memory(std::move(memory));
    if (faults.empty()) return {{.value = 0, .text = "no faults logged in the last " + duration_text(lookback_)}};
    return readings_by_kind(faults);
  }

 private:
  /// Those that are new or recent, after the lasting ones that are neither any more.
  std::vector<KernelMessage> messages_to_judge(const KernelMessages& log, const LogMemory& memory) const {
    std::vector<KernelMessage> recent;
    for (const KernelMessage& message : log.all) {
      const bool counts = message.is_new || message.age <= lookback_;
      if (counts && !memory.is_acknowledged(message.position)) recent.push_back(message);
    }
    std::vector<KernelMessage> messages;
    for (const LastingMessage& kept : memory.lasting) {
      if (!recent.empty() && !recent.front().position.is_after(kept.position)) continue;
      const Duration age = std::max<Duration>(log.cursor.read_at - kept.logged_at, {});
      messages.push_back({.position = kept.position, .age = age, .text = kept.text});
    }
    messages.insert(messages.end(), recent.begin(), recent.end());
    return messages;
  }

  std::optional<KernelFault> classify(const std::string& text) const {
    const auto is_in_text = [&](const std::string& fragment) { return text.find(fragment) != std::string::npos; };
    if (std::ranges::any_of(ignored_texts_, is_in_text)) return std::nullopt;
    if (const auto own = std::ranges::find_if(critical_texts_, is_in_text); own != critical_texts_.end()) {
      return KernelFault{*own, Status::critical};
    }
    if (const auto own = std::ranges::find_if(warning_texts_, is_in_text); own != warning_texts_.end()) {
      return KernelFault{*own, Status::warning};
    }
    return find_kernel_fault(text);
  }

  Duration lookback_;
  std::vector<std::string> ignored_texts_;
  std::vector<std::string> warning_texts_;
  std::vector<std::string> critical_texts_;
  bool is_named_;
};

}  // namespace

extern const CheckKind kernel_log_check = {
    .name = "kernelLog",
    .summary = "Recent hung tasks, I/O errors, GPU Xids and kernel faults",
    .unit = Unit::count,
    .reports_events = true,
    .make = make_check<KernelLog>,
};

}  // namespace koord::health
