// Source: the kernel's log (kernel/printk/printk.c). kernel_faults.cpp says which messages count.

#include <algorithm>

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/checks/kernel_faults.hpp"
#include "health/model/message_format.hpp"
#include "health/sources/block_devices.hpp"

namespace koord::health {
namespace {

/// Probing an empty drive or a detached image fails as a matter of course.
bool is_removable_device(std::string_view device) {
  return match_start(device, "loop%d") || match_start(device, "sr%d") || match_start(device, "fd%d");
}

/// Tells the faults of the node's own devices from those of pods' volumes and of spare disks.
class DeviceOwners {
 public:
  /// `pod_devices` is kept up to date.
  DeviceOwners(NodeView& node, std::set<std::string>& pod_devices) : node_(node), pod_devices_(pod_devices) {}

  /// What a device's fault means for the node, if anything.
  std::optional<KernelFault> weigh(KernelFault fault) {
    if (use().with_node_data.contains(fault.device)) {
      pod_devices_.erase(fault.device);
      return fault;
    }
    if (use().with_pod_volumes.contains(fault.device)) pod_devices_.insert(fault.device);
    if (pod_devices_.contains(fault.device))
      return KernelFault{.kind = "error on a pod's volume", .device = fault.device};
    if (is_removable_device(fault.device) && !fault.lasts) return std::nullopt;
    return use().may_hold_node_data(fault.device) ? fault : KernelFault{.kind = "error on an unused device"};
  }

  /// The uid of a pod that has the device now, unless the node has it too.
  std::optional<std::string> pod_of(const std::string& device) {
    const auto found = use().with_pod_volumes.find(device);
    if (found == use().with_pod_volumes.end() || use().with_node_data.contains(device)) return std::nullopt;
    return found->second;
  }

 private:
  const BlockDeviceUse& use() {
    try {
      if (!use_) use_ = read_block_device_use(node_);
    } catch (const Error&) {
      use_.emplace();
    }
    return *use_;
  }

  NodeView& node_;
  std::set<std::string>& pod_devices_;
  std::optional<BlockDeviceUse> use_;
};

/// A message that reports a fault.
struct LoggedFault {
  KernelFault fault;
  KernelMessage message;
};

/// The pod or unit that a fault is about, if it is still there.
std::optional<std::string> owner_of_fault(NodeView& node, DeviceOwners& devices, const LoggedFault& logged) {
  if (!logged.fault.device.empty()) {
    const std::optional<std::string> uid = devices.pod_of(logged.fault.device);
    return uid ? std::optional(pod_label(node, *uid)) : std::nullopt;
  }
  if (!logged.fault.task) return std::nullopt;
  // The number may have gone to another process since.
  const Expected<std::string> name = node.root().read(fmt::format("/proc/{}/comm", *logged.fault.task));
  if (!name || logged.message.text.find(trim(*name)) == std::string::npos) return std::nullopt;
  return owner_of_task(node, *logged.fault.task);
}

/// Each kind is counted, and shows its latest message.
Readings readings_by_kind(NodeView& node, DeviceOwners& devices, const std::vector<LoggedFault>& faults) {
  std::map<std::string_view, std::vector<const LoggedFault*>> by_kind;
  for (const LoggedFault& logged : faults) by_kind[logged.fault.kind].push_back(&logged);
  Readings readings;
  for (const auto& [kind, of_kind] : by_kind) {
    const LoggedFault& latest = *of_kind.back();
    const std::optional<std::string> owner = owner_of_fault(node, devices, latest);
    const std::string age = duration_text(std::chrono::floor<std::chrono::seconds>(latest.message.age));
    readings.push_back(
        {.subject = std::string(kind),
         .status = latest.fault.status,
         .value = of_kind.size(),
         .text = fmt::format("{}{} {} ago: {}", kind, owner ? " in " + *owner : "", age, latest.message.text)});
  }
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
      : given_lookback_(options.take_duration("lookback")),
        lookback_(given_lookback_.value_or(default_log_lookback)),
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
      return could_not_look(node, false, fmt::format("needs CAP_SYSLOG or /dev/kmsg ({})", errno_text(error)));
    }

    DeviceOwners devices(node, memory.pod_devices);
    std::vector<LoggedFault> faults = remembered_faults(memory, log->cursor.read_at);
    add_logged_faults(*log, memory, devices, faults);
    Readings readings = readings_by_kind(node, devices, faults);
    if (log->overwritten > 0) {
      readings.push_back(
          {.subject = "overwritten messages",
           .status = Status::unknown,
           .text = fmt::format("{} came and went since the last sweep: sweep more often, or raise log_buf_len",
                               counted(log->overwritten, "message"))});
    }
    memory.cursor = log->cursor;
    memory.lasting = lasting_messages(faults, log->cursor.read_at);
    node.keep_log_memory(std::move(memory));
    if (readings.empty()) return {{.value = 0, .text = "no faults logged in the last " + duration_text(lookback_)}};
    return readings;
  }

 private:
  /// They stay the node's, even once their device is no longer mounted.
  std::vector<LoggedFault> remembered_faults(const LogMemory& memory, Duration now) const {
    std::vector<LoggedFault> faults;
    for (const LastingMessage& kept : memory.lasting) {
      const Duration age = std::max<Duration>(now - kept.logged_at, {});
      if (std::optional<KernelFault> fault = classify(kept.text)) {
        faults.push_back({*std::move(fault), {.position = kept.position, .age = age, .text = kept.text}});
      }
    }
    return faults;
  }

  /// Those that are new or recent. A first look also goes back to the boot, for faults that last.
  void add_logged_faults(const KernelMessages& log, const LogMemory& memory, DeviceOwners& devices,
                         std::vector<LoggedFault>& faults) const {
    const bool goes_back_to_boot = !memory.cursor && !given_lookback_;
    for (const KernelMessage& message : log.all) {
      const bool is_recent = message.is_new || message.age <= lookback_;
      if ((!is_recent && !goes_back_to_boot) || memory.is_acknowledged(message.position)) continue;
      std::optional<KernelFault> fault = classify(message.text);
      if (!fault || (!is_recent && !fault->lasts)) continue;
      const auto is_this_one = [&](const LastingMessage& kept) {
        return !kept.position.is_after(message.position) && !message.position.is_after(kept.position);
      };
      if (std::ranges::any_of(memory.lasting, is_this_one)) continue;
      if (!fault->device.empty()) fault = devices.weigh(*std::move(fault));
      if (fault && (is_recent || fault->lasts)) faults.push_back({*std::move(fault), message});
    }
    std::ranges::stable_sort(faults, {}, [](const LoggedFault& logged) { return logged.message.position.stamp; });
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

  std::optional<Duration> given_lookback_;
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
