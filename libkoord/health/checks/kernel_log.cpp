// Source: the kernel's log (kernel/printk/printk.c). kernel_faults.cpp says which messages count.

#include <algorithm>

#include "health/checks/check.hpp"
#include "health/checks/kernel_faults.hpp"

namespace koord::health {
namespace {

class KernelLog final : public Check {
 public:
  explicit KernelLog(CheckOptions& options)
      : lookback_(options.take_duration("lookback").value_or(default_log_lookback)),
        ignored_texts_(options.take_texts("ignore")),
        warning_texts_(options.take_texts("warningTexts")),
        critical_texts_(options.take_texts("criticalTexts")),
        is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    const KernelMessages& messages = node.kernel_messages();
    if (!messages) {
      const int error = messages.error().number;
      if (is_named_ || (error != ENOENT && error != EPERM && error != EACCES)) cannot_read(messages.error());
      return skipped(fmt::format("needs CAP_SYSLOG or /dev/kmsg ({})", errno_text(error)));
    }
    // Each kind is counted, and shows its latest message.
    std::map<std::string_view, Reading> by_kind;
    for (const KernelMessage& message : *messages) {
      if (message.age > lookback_) continue;
      const std::optional<KernelFault> fault = classify(message.text);
      if (!fault) continue;
      const std::string age = duration_text(std::chrono::floor<std::chrono::seconds>(message.age));
      Reading& reading = by_kind[fault->kind];
      reading = {.subject = std::string(fault->kind),
                 .status = fault->status,
                 .value = reading.value.value_or(0) + 1,
                 .text = fmt::format("{} {} ago: {}", fault->kind, age, message.text)};
    }
    if (by_kind.empty()) return {{.value = 0, .text = "no faults logged in the last " + duration_text(lookback_)}};
    Readings readings;
    for (auto& [kind, reading] : by_kind) readings.push_back(std::move(reading));
    return readings;
  }

 private:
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
    .make = make_check<KernelLog>,
};

}  // namespace koord::health
