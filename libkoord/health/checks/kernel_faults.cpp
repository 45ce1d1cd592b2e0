#include "health/checks/kernel_faults.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::health {
namespace {

/// Whether `text` starts as `format` says. In a format, %d is a number, %s a word without spaces, and %* any text.
/// %S is a word too, and is put in `captured`.
bool starts_as(std::string_view text, std::string_view format, std::string_view& captured) {
  const std::size_t mark = format.find('%');
  if (!text.starts_with(format.substr(0, mark))) return false;
  if (mark == std::string_view::npos) return true;
  text.remove_prefix(mark);
  const char conversion = format[mark + 1];
  std::size_t longest = text.size();
  if (conversion == 'd') longest = std::min(longest, text.find_first_not_of("0123456789"));
  if (conversion == 's' || conversion == 'S') longest = std::min(longest, text.find(' '));
  for (std::size_t length = conversion == '*' ? 0 : 1; length <= longest; ++length) {
    if (!starts_as(text.substr(length), format.substr(mark + 2), captured)) continue;
    if (conversion == 'S') captured = text.substr(0, length);
    return true;
  }
  return false;
}

struct FaultKind {
  std::string_view name;
  Status status;
  bool lasts = false;
};

constexpr FaultKind harmless = {"", Status::ok};
constexpr FaultKind hung_task = {"hung task", Status::warning};
constexpr FaultKind soft_lockup = {"soft lockup", Status::warning};
constexpr FaultKind stuck_network_device = {"stuck network device", Status::warning};
constexpr FaultKind hardware_report = {"hardware report", Status::warning};
constexpr FaultKind filesystem_report = {"filesystem report", Status::warning};
constexpr FaultKind gpu_report = {"GPU report", Status::warning};
constexpr FaultKind io_error = {"I/O error", Status::critical};
constexpr FaultKind filesystem_error = {"filesystem error", Status::critical, true};
constexpr FaultKind kernel_fault = {"kernel fault", Status::critical, true};
constexpr FaultKind hardware_error = {"hardware error", Status::critical, true};
constexpr FaultKind gpu_error = {"GPU error", Status::critical, true};

struct MessageRule {
  /// %S is the block device.
  std::string_view format;
  const FaultKind& kind;
};

/// The first that fits decides. Each is tied to the start of a message, because the kernel quotes paths that anyone can
/// choose. Some messages start with a process's name, so each format also needs more than the 15 bytes of one.
constexpr MessageRule message_rules[] = {
    // These start with a process's name, and go on with more of its text: arch/x86/mm/fault.c, mm/oom_kill.c.
    {"%*[%d]: segfault at ", harmless},
    {"%*[%d]: unhandled exception: ", harmless},
    {"%* invoked oom-killer: gfp_mask=", harmless},
    // fs/exec.c, with a path where a driver's message has the names of its device.
    {"process '", harmless},

    // kernel/hung_task.c, kernel/watchdog.c, kernel/rcu/tree_stall.h
    {"INFO: task %*:%d blocked for more than ", hung_task},
    {"INFO: task %*:%d blocked in I/O wait for more than ", hung_task},
    {"watchdog: BUG: soft lockup - CPU#", soft_lockup},
    {"rcu: INFO: %s detected stalls on CPUs", soft_lockup},
    {"rcu: INFO: %s self-detected stall on CPU", soft_lockup},
    {"NMI watchdog: Watchdog detected hard LOCKUP", kernel_fault},
    {"watchdog: Watchdog detected hard LOCKUP", kernel_fault},
    {"watchdog: CPU%d: Watchdog detected hard LOCKUP", kernel_fault},

    // Every oops has a line with its number: arch/x86/kernel/dumpstack.c, arch/arm64/kernel/traps.c. Before Linux 6.10,
    // x86 starts that line with the name of the trap, from arch/x86/kernel/traps.c.
    {"Oops: %* [#%d] %*SMP", kernel_fault},
    {"Internal error: %* [#%d] ", kernel_fault},
    {"general protection fault%* [#%d]", kernel_fault},
    {"invalid opcode: %s [#%d]", kernel_fault},
    {"divide error: %s [#%d]", kernel_fault},
    {"double fault: %s [#%d]", kernel_fault},
    {"stack segment: %s [#%d]", kernel_fault},
    {"stack guard page: %s [#%d]", kernel_fault},
    {"int3: %s [#%d] %*SMP", kernel_fault},
    // arch/x86/mm/fault.c, arch/arm64/mm/fault.c, lib/bug.c
    {"BUG: kernel NULL pointer dereference", kernel_fault},
    {"BUG: unable to handle ", kernel_fault},
    {"Unable to handle kernel ", kernel_fault},
    {"kernel BUG at %s:%d!", kernel_fault},

    // block/blk-mq.c and block/blk-core.c, with the names in its blk_errors. The others there are no failures of a
    // device, such as "operation not supported".
    {"I/O error, dev %S, sector ", io_error},
    {"timeout error, dev %S, sector ", io_error},
    {"critical %s error, dev %S, sector ", io_error},
    {"critical space allocation error, dev %S, sector ", io_error},
    {"recoverable transport error, dev %S, sector ", io_error},
    {"protection error, dev %S, sector ", io_error},
    {"device offline error, dev %S, sector ", io_error},
    // fs/buffer.c, fs/ext4/page-io.c
    {"Buffer I/O error on dev %S, ", io_error},
    {"Buffer I/O error on device %S, ", io_error},
    // drivers/nvme/host/pci.c. The driver tries a reset, and the requests that fail are logged as above.
    {"nvme nvme%d: controller is down; will reset", hardware_report},
    {"nvme nvme%d: I/O %*timeout, reset controller", hardware_report},
    {"nvme nvme%d: Removing after probe failure", hardware_report},
    {"nvme nvme%d: Disabling device after reset failure", hardware_report},
    // drivers/md/raid1.c, raid10.c and raid5.c
    {"md/raid%s Disk failure on ", hardware_report},

    // fs/ext4/super.c, fs/jbd2/journal.c
    {"EXT4-fs error (device %S)", filesystem_error},
    {"EXT4-fs (%S): Remounting filesystem read-only", filesystem_error},
    {"Aborting journal on device %S-%d.", filesystem_error},
    // fs/xfs/xfs_fsops.c, xfs_log.c and xfs_error.c
    {"XFS (%S): %*Shutting down filesystem", filesystem_error},
    {"XFS (%S): Filesystem has been shut down due to log error", filesystem_error},
    {"XFS (%S): Metadata corruption detected", filesystem_error},
    {"XFS (%S): Metadata CRC error detected", filesystem_error},
    {"XFS (%S): Corruption detected", filesystem_error},
    {"XFS (%S): metadata I/O error in ", filesystem_report},
    // fs/btrfs/messages.c. From Linux 5.18 a state may follow the device.
    {"BTRFS critical (device %S): ", filesystem_error},
    {"BTRFS critical (device %S: state ", filesystem_error},
    {"BTRFS critical (device %S state ", filesystem_error},
    {"BTRFS info (device %S): forced readonly", filesystem_error},
    {"BTRFS info (device %S: state %s forced readonly", filesystem_error},
    {"BTRFS info (device %S state %s forced readonly", filesystem_error},

    // drivers/firmware/efi/cper.c, as drivers/acpi/apei/ghes.c and bert.c call it; arch/x86/kernel/cpu/mce/core.c
    {"{%d}[Hardware Error]: event severity: fatal", hardware_error},
    {"[Hardware Error]: event severity: fatal", hardware_error},
    {"{%d}[Hardware Error]: ", hardware_report},
    {"[Hardware Error]: ", hardware_report},
    {"mce: [Hardware Error]: ", hardware_report},
    {"mce: Uncorrected hardware memory error", hardware_error},
    // drivers/edac/edac_mc.c, mm/memory-failure.c
    {"EDAC MC%d: %d UE %s ", hardware_error},
    {"EDAC MC%d: %d CE %s ", hardware_report},
    {"Memory failure: %s recovery action for ", hardware_report},

    // net/core/dev.c, net/sched/sch_generic.c. Later kernels put the driver, the device and the interface first.
    {"unregister_netdevice: waiting for ", stuck_network_device},
    {"NETDEV WATCHDOG: ", stuck_network_device},
    {"%s %s %s: NETDEV WATCHDOG: CPU: %d: transmit queue ", stuck_network_device},

    // NVIDIA's driver. For its Xids, see below.
    {"NVRM: GPU %s GPU has fallen off the bus", gpu_error},
    {"NVRM: GPU at %s has fallen off the bus", gpu_error},
    {"nvidia-nvswitch%d: SXid (%s): %d, Fatal", gpu_error},
};

/// The Xids by which NVIDIA's own device plugin blames a program.
constexpr int xids_of_programs[] = {13, 31, 43, 45, 68, 109};
/// The others for which NVIDIA's Xid catalog has RESTART_APP or IGNORE as the immediate action.
constexpr int xids_that_need_no_reset[] = {
    8,   11,  14,  25,  32,  37,  38,  39,  40,  41,  44,  60,  63,  66,  67,  69,  70,  71,  72,  75,  76,  77,
    80,  82,  83,  84,  85,  86,  88,  89,  92,  93,  94,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106,
    107, 108, 121, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 137, 139, 141, 152, 153, 157, 160, 161};

const FaultKind& kind_of_xid(std::int64_t xid) {
  if (std::ranges::count(xids_of_programs, xid) > 0) return harmless;
  return std::ranges::count(xids_that_need_no_reset, xid) > 0 ? gpu_report : gpu_error;
}

/// Probing an empty drive or a detached image fails as a matter of course.
bool is_removable_device(std::string_view device) {
  std::string_view ignored;
  return starts_as(device, "loop%d", ignored) || starts_as(device, "sr%d", ignored) ||
         starts_as(device, "fd%d", ignored);
}

std::optional<KernelFault> fault_of_kind(const FaultKind& kind, std::string_view device) {
  if (&kind == &harmless || (&kind == &io_error && is_removable_device(device))) return std::nullopt;
  return KernelFault{kind.name, kind.status, kind.lasts, std::string(device)};
}

}  // namespace

std::optional<KernelFault> find_kernel_fault(std::string_view message) {
  // Before Linux 5.16, the block layer names its own function first.
  for (const std::string_view caller : {"blk_update_request: ", "print_req_error: "}) {
    if (message.starts_with(caller)) message.remove_prefix(caller.size());
  }
  for (const MessageRule& rule : message_rules) {
    std::string_view device;
    if (starts_as(message, rule.format, device)) return fault_of_kind(rule.kind, device);
  }
  if (std::string_view xid; starts_as(message, "NVRM: Xid (%s): %S, ", xid)) {
    if (const std::optional<std::int64_t> number = parse_integer(xid)) return fault_of_kind(kind_of_xid(*number), "");
  }
  return std::nullopt;
}

}  // namespace koord::health
