// Source: /sys/block/mdN/md (drivers/md/md.c, and Documentation/admin-guide/md.rst).

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/sources/block_devices.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string md_attribute(const NodeView& node, const std::string& directory, std::string_view name) {
  return std::string(trim(node.root().read(fmt::format("{}/{}", directory, name)).value_or("")));
}

std::string name_faulty_members(const NodeView& node, const std::string& directory) {
  constexpr std::string_view member_prefix = "dev-";
  std::vector<std::string> names;
  for (const std::string& entry : node.list(directory)) {
    if (!entry.starts_with(member_prefix)) continue;
    if (host::has_option(md_attribute(node, directory, entry + "/state"), "faulty")) {
      names.push_back(entry.substr(member_prefix.size()));
    }
  }
  return names.empty() ? "" : "; faulty: " + some_of(names);
}

class SoftwareRaid final : public Check {
 public:
  explicit SoftwareRaid(CheckOptions& options)
      : thresholds_(options.take_thresholds()), filter_(options.take_filter()) {}

  Readings run(NodeView& node) const override {
    Readings readings;
    for (const std::string& name : node.list("/sys/block")) {
      if (!name.starts_with("md") || !filter_.selects(name)) continue;
      if (std::optional<Reading> reading = judge_array(node, name)) readings.push_back(*std::move(reading));
    }
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no software RAID runs") : readings;
  }

 private:
  /// Nothing for an array that is not started, as the container of a firmware's RAID never is.
  std::optional<Reading> judge_array(NodeView& node, const std::string& name) const {
    const std::string directory = fmt::format("/sys/block/{}/md", name);
    const std::string state = node.read(directory + "/array_state",
                                        [](std::string_view text) { return std::optional(std::string(trim(text))); });
    if (is_one_of(state, {"clear", "inactive"})) return std::nullopt;
    const std::string array = fmt::format("{} ({})", name, md_attribute(node, directory, "level"));
    // Levels without redundancy have no such file.
    const std::uint64_t missing = node.root().exists(directory + "/degraded")
                                      ? node.read(directory + "/degraded", host::parse_single_counter)
                                      : 0;
    Reading reading = judged(thresholds_, name, missing, array + " has all its disks");
    if (missing > 0) reading.text = fmt::format("{} lacks {}", array, counted(missing, "disk"));
    if (missing > 0 && md_attribute(node, directory, "sync_action") == "recover") reading.text += ", and is rebuilding";
    if (state == "broken") {
      reading.status = read_block_device_use(node).may_hold_node_data(name) ? Status::critical : Status::warning;
      reading.text = array + " has failed";
    }
    if (is_problem(reading.status)) reading.text += name_faulty_members(node, directory);
    return reading;
  }

  Thresholds thresholds_;
  Filter filter_;
};

}  // namespace

extern const CheckKind software_raid_check = {
    .name = "softwareRaid",
    .summary = "Disks that each software RAID lacks",
    .unit = Unit::count,
    .default_thresholds = {.warning = 0},
    .make = make_check<SoftwareRaid>,
};

}  // namespace koord::health
