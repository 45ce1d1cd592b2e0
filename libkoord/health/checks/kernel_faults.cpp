#include "health/checks/kernel_faults.hpp"

#include "health/model/filter.hpp"

namespace koord::health {
namespace {

struct MessageRule {
  const char* pattern;
  std::string_view kind;
  Status status;
};

/// The first that matches decides. The kernel quotes names of processes, which anyone can choose, so each pattern that
/// is critical needs more than the 15 bytes of such a name. Messages that quote paths are passed over.
constexpr MessageRule message_rules[] = {
    {"*]: segfault at *", "", Status::ok},
    {"traps: *", "", Status::ok},
    {"audit: *", "", Status::ok},
    {"oom-kill:*", "", Status::ok},
    // These Xids blame the program, not the card.
    {"NVRM: Xid (*:*): 13,*", "", Status::ok},
    {"NVRM: Xid (*:*): 31,*", "", Status::ok},
    {"NVRM: Xid (*:*): 43,*", "", Status::ok},
    {"NVRM: Xid (*:*): 45,*", "", Status::ok},
    {"NVRM: Xid (*:*): 68,*", "", Status::ok},
    {"NVRM: Xid (*:*): 109,*", "", Status::ok},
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

}  // namespace

std::optional<KernelFault> find_kernel_fault(const std::string& message) {
  for (const MessageRule& rule : message_rules) {
    if (!matches(rule.pattern, message)) continue;
    if (rule.status == Status::ok) break;
    return KernelFault{rule.kind, rule.status};
  }
  return std::nullopt;
}

}  // namespace koord::health
