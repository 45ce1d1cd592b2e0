#pragma once

#include "doc/writer.hpp"
#include "hook/apply/handover.hpp"

namespace koord::hook {

/// The handovers that are not yet in the journal, kept under /var/run so that they outlive a daemon that is killed.
/// Adding one is a single write to memory, and so fits into a runtime's call. One process at a time may change it.
/// koordctl-hook-state(5) describes the file.
class HandoverLog {
 public:
  explicit HandoverLog(HostPaths paths) : paths_(std::move(paths)) {}
  HandoverLog(const HandoverLog&) = delete;

  /// Leaves out a line that was cut short. Throws an Error if the file cannot be read, or is of a later version.
  std::vector<Handover> read() const;
  // Both make the file if need be, and log a failure once. Unless it is empty, replace() must come first.
  void replace(const std::vector<Handover>& handovers);
  void append(const Handover& handover);

 private:
  void add_line(const Handover& handover);
  void open();
  void write_at_end(std::string_view lines);
  void warn(std::string_view why);

  HostPaths paths_;
  /// Lines on their way to the file. Making these two anew would cost a call as much as the write does.
  Output lines_ = Output::to_memory();
  const std::unique_ptr<doc::Writer> json_ = doc::compact_json_writer(lines_);
  Descriptor file_;
  off_t size_ = 0;
  bool has_warned_ = false;
};

}  // namespace koord::hook
