#include <algorithm>

#include "health/sweep.hpp"

namespace koord::health {
namespace {

struct Sign {
  const char* pattern;
  std::string_view kind;
  Status status;
};

/// The first that matches decides. The kernel quotes names of processes, which anyone can choose, so each pattern that
/// is critical needs more than the 15 bytes of such a name. Messages that quote paths are passed over.
constexpr Sign signs[] = {
    {"*]: segfault at *", "", Status::ok},
    {"traps: *", "", Status::ok},
    {"audit: *", "", Status::ok},
    {"oom-kill:*", "", Status::ok},
    {"*blocked for more than*", "hung task", Status::warning},
    {"*blocked in I/O wait for more than*", "hung task", Status::warning},
    {"*BUG: soft lockup*", "soft lockup", Status::warning},
    {"unregister_netdevice: waiting for*", "stuck network device", Status::warning},
    // Probing an empty drive or a detached image fails as a matter of course.
    {"*error*dev loop[0-9]*", "", Status::ok},
    {"*error*dev sr[0-9]*", "", Status::ok},
    {"*error*dev fd[0-9]*", "", Status::ok},
    {"*I/O error, dev *, sector *", "I/O error", Status::critical},
    {"*medium error, dev *", "I/O error", Status::critical},
    {"Buffer I/O error*", "I/O error", Status::critical},
    {"EXT4-fs error (device *", "filesystem error", Status::critical},
    {"BTRFS critical (device *", "filesystem error", Status::critical},
    {"BTRFS *forced readonly*", "filesystem error", Status::critical},
    {"*Remounting filesystem read-only*", "filesystem error", Status::critical},
    {"*Shutting down filesystem*", "filesystem error", Status::critical},
    {"*NULL pointer dereference*", "kernel fault", Status::critical},
    {"kernel BUG at *:*!", "kernel fault", Status::critical},
    {"BUG: unable to handle*", "kernel fault", Status::critical},
    {"*detected hard LOCKUP*", "kernel fault", Status::critical},
    {"*event severity: fatal*", "hardware error", Status::critical},
    {"NVRM: Xid (*:*): [0-9]*", "GPU error", Status::critical},
    {"*[[]Hardware Error]*", "hardware report", Status::warning},
};

/// "NVRM: Xid (PCI:0000:18:00): 31, ..." and the like blame the program, not the card.
bool is_application_xid(std::string_view text) {
  const std::size_t start = text.find("): ");
  if (start == std::string_view::npos) return false;
  const std::string_view number = text.substr(start + 3, text.find(',', start) - start - 3);
  return host::has_option("13,31,43,45,68,109", number);
}

Sign classify(const Settings& settings, const std::string& text) {
  const auto holds = [&](std::string_view fragment) { return text.find(fragment) != std::string_view::npos; };
  const Sign harmless{.status = Status::ok};
  if (std::ranges::any_of(settings.ignore, holds)) return harmless;
  if (const auto own = std::ranges::find_if(settings.critical_texts, holds); own != settings.critical_texts.end()) {
    return {.kind = *own, .status = Status::critical};
  }
  if (const auto own = std::ranges::find_if(settings.warning_texts, holds); own != settings.warning_texts.end()) {
    return {.kind = *own, .status = Status::warning};
  }
  const Sign* sign = std::ranges::find_if(signs, [&](const Sign& it) { return matches(it.pattern, text); });
  return sign == std::end(signs) || (sign->kind == "GPU error" && is_application_xid(text)) ? harmless : *sign;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const KernelMessages& messages = sweep.kernel_messages();
  if (!messages) {
    const int error = messages.error().number;
    if (settings.named || (error != ENOENT && error != EPERM && error != EACCES)) cannot_read(messages.error());
    return skipped(fmt::format("needs CAP_SYSLOG or /dev/kmsg ({})", errno_text(error)));
  }
  std::map<std::string_view, Reading> by_kind;
  for (const KernelMessage& message : *messages) {
    const Sign sign = classify(settings, message.text);
    if (sign.status == Status::ok || message.age > settings.lookback) continue;
    Reading& reading = by_kind[sign.kind];
    reading = {.subject = std::string(sign.kind),
               .status = sign.status,
               .value = reading.value.value_or(0) + 1,
               .text = fmt::format("{} {} ago: {}", sign.kind,
                                   duration_text(std::chrono::floor<std::chrono::seconds>(message.age)), message.text)};
  }
  if (by_kind.empty())
    return {{.value = 0, .text = "no faults logged in the last " + duration_text(settings.lookback)}};
  Readings readings;
  for (auto& [kind, reading] : by_kind) readings.push_back(std::move(reading));
  return readings;
}

}  // namespace

extern const Check kernel_log_check = {.name = "kernelLog",
                                       .summary = "Recent hung tasks, I/O errors, GPU Xids and kernel faults",
                                       .unit = Unit::count,
                                       .keys = "lookback ignore warningTexts criticalTexts",
                                       .run = run};

}  // namespace koord::health
