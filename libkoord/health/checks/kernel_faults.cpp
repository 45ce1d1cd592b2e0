// tests/health/kernel_messages.txt has an example of each format, and scripts/check-kernel-messages holds those against
// the kernel's source.

#include "health/checks/kernel_faults.hpp"

#include <algorithm>

#include "health/model/message_format.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

struct FaultKind {
  std::string_view name;
  Status status;
  bool lasts = false;
};

constexpr FaultKind harmless = {"", Status::ok};
constexpr FaultKind hung_task = {"hung task", Status::warning};
constexpr FaultKind soft_lockup = {"soft lockup", Status::warning};
constexpr FaultKind kernel_report = {"kernel report", Status::warning};
constexpr FaultKind stuck_network_device = {"stuck network device", Status::warning};
constexpr FaultKind network_report = {"network report", Status::warning};
constexpr FaultKind hardware_report = {"hardware report", Status::warning};
constexpr FaultKind filesystem_report = {"filesystem report", Status::warning};
constexpr FaultKind gpu_report = {"GPU report", Status::warning};
constexpr FaultKind io_error = {"I/O error", Status::critical};
constexpr FaultKind crash_before_boot = {"hardware error before the boot", Status::critical};
constexpr FaultKind filesystem_error = {"filesystem error", Status::critical, true};
constexpr FaultKind kernel_fault = {"kernel fault", Status::critical, true};
constexpr FaultKind hardware_error = {"hardware error", Status::critical, true};
constexpr FaultKind gpu_error = {"GPU error", Status::critical, true};

struct MessageRule {
  /// See match_start().
  std::string_view format;
  const FaultKind& kind;
};

/// The first that fits decides. Each is tied to the start of a message, because the kernel quotes paths that anyone can
/// choose. Some messages start with a process's name, so each format also needs more than the 15 bytes of one.
constexpr MessageRule message_rules[] = {
    // kernel/hung_task.c
    {"INFO: task %*:%P blocked for more than ", hung_task},
    {"INFO: task %*:%P blocked in I/O wait for more than ", hung_task},
    // kernel/watchdog.c, and watchdog_hld.c before it
    {"watchdog: BUG: soft lockup - CPU#%d stuck for %ds! [%c:%P]", soft_lockup},
    {"watchdog: BUG: soft lockup - CPU#", soft_lockup},
    {"NMI watchdog: Watchdog detected hard LOCKUP", kernel_fault},
    {"watchdog: Watchdog detected hard LOCKUP", kernel_fault},
    {"watchdog: CPU%d: Watchdog detected hard LOCKUP", kernel_fault},
    // kernel/rcu/tree_stall.h, kernel/workqueue.c
    {"rcu: INFO: %s detected stall", soft_lockup},
    {"rcu: INFO: %s self-detected stall on CPU", soft_lockup},
    {"BUG: workqueue lockup - pool", soft_lockup},

    // Every oops has a line with its number: arch/x86/kernel/dumpstack.c, arch/arm64/kernel/traps.c. Before Linux 6.10,
    // x86 starts that line with the name of the trap, from arch/x86/kernel/traps.c.
    {"Oops: %*%x [#%d] %*SMP", kernel_fault},
    {"Internal error: %* [#%d]", kernel_fault},
    {"general protection fault%* [#%d]", kernel_fault},
    {"segment-related general protection fault: %x [#%d]", kernel_fault},
    {"invalid opcode: %x [#%d]", kernel_fault},
    {"divide error: %x [#%d]", kernel_fault},
    {"double fault: %x [#%d]", kernel_fault},
    {"stack segment: %x [#%d]", kernel_fault},
    {"stack guard page: %x [#%d]", kernel_fault},
    {"%s: %x [#%d] %*SMP", kernel_fault},
    // arch/x86/mm/fault.c, arch/arm64/mm/fault.c, lib/bug.c, kernel/exit.c
    {"BUG: kernel NULL pointer dereference", kernel_fault},
    {"BUG: unable to handle ", kernel_fault},
    {"Unable to handle kernel ", kernel_fault},
    {"kernel BUG at %s:%d!", kernel_fault},
    {"Fixing recursive fault but reboot is needed!", kernel_fault},
    // mm/page_alloc.c, mm/memory.c, kernel/sched/core.c, fs/file_table.c
    {"BUG: Bad page state in process ", kernel_report},
    {"BUG: Bad page map in process ", kernel_report},
    {"BUG: scheduling while atomic: ", kernel_report},
    {"VFS: file-max limit %d reached", kernel_report},

    // block/blk-mq.c and block/blk-core.c, with the names in its blk_errors. The others there are no failures of a
    // device, such as "operation not supported".
    {"I/O error, dev %D, sector ", io_error},
    {"timeout error, dev %D, sector ", io_error},
    {"critical %s error, dev %D, sector ", io_error},
    {"critical space allocation error, dev %D, sector ", io_error},
    {"recoverable transport error, dev %D, sector ", io_error},
    {"reservation conflict error, dev %D, sector ", io_error},
    {"protection error, dev %D, sector ", io_error},
    {"device offline error, dev %D, sector ", io_error},
    // fs/buffer.c, fs/ext4/page-io.c
    {"Buffer I/O error on dev %D, ", io_error},
    {"Buffer I/O error on device %D, ", io_error},
    // fs/xfs/xfs_buf.c and fs/iomap. A mapped device logs nothing of its own when it fails, and XFS shuts down only
    // once
    // it writes its log.
    {"XFS (%D): metadata I/O error in ", io_error},
    {"%D: writeback error on inode ", io_error},
    // These drivers try to recover, and the requests that fail are logged as above.
    // drivers/nvme/host/pci.c and core.c
    {"nvme nvme%d: controller is down; will reset", hardware_report},
    {"nvme nvme%d: I/O %*timeout, reset controller", hardware_report},
    {"nvme nvme%d: I/O %*timeout, disable controller", hardware_report},
    {"nvme nvme%d: Device not ready; aborting ", hardware_report},
    {"nvme nvme%d: Removing after probe failure", hardware_report},
    {"nvme nvme%d: Disabling device after reset failure", hardware_report},
    // drivers/ata/libata-eh.c, drivers/scsi/scsi_error.c
    {"ata%s exception Emask ", hardware_report},
    {"sd %s Device offlined - not ready after error recovery", hardware_report},
    // drivers/md/raid0.c, raid1.c, raid10.c, raid5.c and md-linear.c
    {"md/%s Disk failure on ", hardware_report},

    // fs/ext4/super.c and ioctl.c, fs/jbd2/journal.c
    {"EXT4-fs error (device %D)", filesystem_error},
    {"EXT4-fs (%D): Remounting filesystem read-only", filesystem_error},
    {"EXT4-fs (%D): shut down requested", filesystem_error},
    {"Aborting journal on device %D-%d.", filesystem_error},
    {"EXT4-fs warning (device %D)", filesystem_report},
    // fs/ext2/super.c, fs/f2fs/super.c, and fs/nilfs2/super.c, which names no device
    {"EXT2-fs (%D): error: remounting filesystem read-only", filesystem_error},
    {"F2FS-fs (%D): Remounting filesystem read-only", filesystem_error},
    {"Remounting filesystem read-only", filesystem_error},
    // fs/xfs/xfs_fsops.c, xfs_log.c and xfs_error.c
    {"XFS (%D): %*Shutting down filesystem", filesystem_error},
    {"XFS (%D): User initiated shutdown received", filesystem_error},
    {"XFS (%D): Filesystem has been shut down due to log error", filesystem_error},
    {"XFS (%D): Metadata corruption detected", filesystem_error},
    {"XFS (%D): Metadata CRC error detected", filesystem_error},
    {"XFS (%D): Corruption detected", filesystem_error},
    // fs/btrfs/messages.c, and super.c before it; fs/btrfs/volumes.c. A state may follow the device.
    {"BTRFS critical (device %D): ", filesystem_error},
    {"BTRFS critical (device %D: state ", filesystem_error},
    {"BTRFS critical (device %D state ", filesystem_error},
    {"BTRFS info (device %D): forced readonly", filesystem_error},
    {"BTRFS info (device %D: state %s forced readonly", filesystem_error},
    {"BTRFS info (device %D state %s forced readonly", filesystem_error},
    {"BTRFS error (device %D): bdev %s errs: ", filesystem_report},

    // drivers/firmware/efi/cper.c. drivers/acpi/apei/ghes.c numbers its records, and bert.c has those of the last boot.
    {"{%d}[Hardware Error]: event severity: fatal", hardware_error},
    {"[Hardware Error]: event severity: fatal", crash_before_boot},
    {"{%d}[Hardware Error]: ", hardware_report},
    {"[Hardware Error]: ", hardware_report},
    // arch/x86/kernel/cpu/mce/core.c
    {"mce: [Hardware Error]: ", hardware_report},
    {"mce: Uncorrected hardware memory error", hardware_error},
    // drivers/edac/edac_mc.c, mm/memory-failure.c
    {"EDAC MC%d: %d UE on ", hardware_error},
    {"EDAC MC%d: %d UE %* on ", hardware_error},
    {"EDAC MC%d: %d CE on ", hardware_report},
    {"EDAC MC%d: %d CE %* on ", hardware_report},
    {"Memory failure: %s recovery action for ", hardware_report},
    // drivers/pci/pcie/aer.c and err.c, after the names of the driver and the device
    {"%s %s %s Bus Error: severity=Uncorrect", hardware_report},
    {"%s %s AER: %s Bus Error: severity=Uncorrect", hardware_report},
    {"%s %s AER: device recovery failed", hardware_report},

    // net/core/dev.c, net/sched/sch_generic.c. Later kernels put the driver, the device and the interface first.
    {"unregister_netdevice: waiting for ", stuck_network_device},
    {"NETDEV WATCHDOG: %s (%*): transmit queue ", stuck_network_device},
    {"%s %s %s: NETDEV WATCHDOG: CPU: %d: transmit queue ", stuck_network_device},
    // Under drivers/net: ethernet/intel/e1000e/netdev.c, ethernet/amazon/ena/ena_netdev.c,
    // ethernet/mellanox/mlx5/core/health.c and bonding/bond_main.c
    {"e1000e %s %s Detected Hardware Unit Hang", stuck_network_device},
    {"ena %s %s Keep alive watchdog timeout", stuck_network_device},
    {"mlx5_core %s %s %d): device's health compromised", stuck_network_device},
    {"mlx5_core %s %s %d): health recovery failed", stuck_network_device},
    {"%s now running without any active interface!", network_report},
    // net/netfilter/nf_conntrack_core.c, net/core/neighbour.c, net/ipv4/tcp.c, net/sunrpc/clnt.c
    {"nf_conntrack: nf_conntrack: table full", network_report},
    {"nf_conntrack: table full", network_report},
    {"neighbour: %s neighbor table overflow!", network_report},
    {"TCP: out of memory -- consider tuning tcp_mem", network_report},
    {"nfs: server %s not responding, ", network_report},

    // NVIDIA's open-gpu-kernel-modules: osinit.c and osapi.c in src/nvidia/arch/nvalloc/unix/src, and
    // src/common/nvswitch/kernel/inc/intr_nvswitch.h. For its Xids, see below.
    {"NVRM: GPU %s GPU has fallen off the bus", gpu_error},
    {"NVRM: GPU at %s has fallen off the bus", gpu_error},
    {"NVRM: The NVIDIA GPU %*fallen off the bus", gpu_error},
    {"NVRM: GPU %s RmInitAdapter failed!", gpu_report},
    {"nvidia-nvswitch%d: SXid (%s): %d, Fatal", gpu_error},
    // Under drivers/gpu/drm: amd/amdgpu/amdgpu_device.c, amdgpu_job.c and amdgpu_ras.c, i915/gt/intel_reset.c and
    // xe/xe_device.c. A GPU that its driver can reset is back soon.
    {"amdgpu %s %*GPU reset end with ret = ", gpu_error},
    {"amdgpu %s %*ring %s timeout, signaled seq=", gpu_report},
    {"[drm:amdgpu_job_timedout%*] *ERROR* ring %s timeout, signaled seq=", gpu_report},
    {"amdgpu %s %*uncorrectable hardware error", gpu_report},
    {"i915 %s [drm] *ERROR* %*Failed to reset chip", gpu_error},
    {"xe %s [drm] *ERROR* CRITICAL: Xe has declared device ", gpu_error},
};

/// Messages that start with a process's name, or with a path, and go on in a way that could complete a rule above.
constexpr std::string_view formats_of_quotations[] = {
    "%c[%d]",                 // arch/x86/mm/fault.c, arch/arm64/kernel/traps.c
    "%c (%d)",                // fs/proc/base.c, mm/mmap.c
    "%c (pid %d)",            // fs/crypto/policy.c
    "%c(%d): ",               // fs/locks.c
    "%c/%d: ",                // kernel/signal.c
    "%c invoked oom-killer",  // mm/oom_kill.c
    "%c wrote to ",           // kernel/sysctl.c
    "%c calls setitimer",     // kernel/time/itimer.c
    "process '",              // fs/exec.c
};

/// The Xids by which NVIDIA's own device plugin blames a program.
constexpr unsigned xids_of_programs[] = {13, 31, 43, 45, 68, 109};
/// The others for which NVIDIA's Xid catalog has RESTART_APP or IGNORE as the immediate action.
constexpr unsigned xids_that_need_no_reset[] = {
    8,   11,  14,  25,  32,  37,  38,  39,  40,  41,  44,  60,  63,  66,  67,  69,  70,  71,  72,  75,  76,  77,
    80,  82,  83,  84,  85,  86,  88,  89,  92,  93,  94,  96,  97,  98,  99,  100, 101, 102, 103, 104, 105, 106,
    107, 108, 121, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 137, 139, 141, 152, 153, 157, 160, 161};

const FaultKind& kind_of_xid(std::uint64_t xid) {
  if (std::ranges::count(xids_of_programs, xid) > 0) return harmless;
  return std::ranges::count(xids_that_need_no_reset, xid) > 0 ? gpu_report : gpu_error;
}

std::optional<KernelFault> fault_of_kind(const FaultKind& kind, const MessageFields& fields) {
  if (&kind == &harmless) return std::nullopt;
  return KernelFault{kind.name, kind.status, kind.lasts, std::string(fields.device), host::parse_counter(fields.pid)};
}

std::optional<KernelFault> apply_message_rules(std::string_view message) {
  for (const MessageRule& rule : message_rules) {
    // Most rules end at the first letter, and a log has thousands of messages.
    if (!rule.format.starts_with('%') && !message.starts_with(rule.format.front())) continue;
    if (const auto fields = match_start(message, rule.format)) return fault_of_kind(rule.kind, *fields);
  }
  // src/nvidia/src/kernel/gpu/rc/kernel_rc.c. With MIG, the GPU's instance follows its address.
  std::optional<MessageFields> xid = match_start(message, "NVRM: Xid (%*): %N, ");
  if (!xid) return std::nullopt;
  xid->pid = match_start(message, "NVRM: Xid (%*, pid=%P,").value_or(MessageFields()).pid;
  return fault_of_kind(kind_of_xid(host::parse_counter(xid->code).value_or(0)), *xid);
}

}  // namespace

std::optional<KernelFault> find_kernel_fault(std::string_view message) {
  // Before Linux 5.16, the block layer names its own function first.
  for (const std::string_view caller : {"blk_update_request: ", "print_req_error: "}) {
    if (message.starts_with(caller)) message.remove_prefix(caller.size());
  }
  std::optional<KernelFault> fault = apply_message_rules(message);
  const auto is_such = [&](std::string_view format) { return match_start(message, format).has_value(); };
  if (fault && std::ranges::any_of(formats_of_quotations, is_such)) return std::nullopt;
  return fault;
}

}  // namespace koord::health
