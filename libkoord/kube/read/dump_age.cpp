#include "kube/read/dump_age.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/text.hpp"
#include "base/timestamp.hpp"

namespace koord::kube {

std::optional<std::int64_t> dump_time(const Inventory& inventory) {
  if (const std::optional<std::int64_t> taken = inventory.coverage.taken_at()) return taken;
  if (inventory.newest_dumped_timestamp == 0) return std::nullopt;
  return inventory.newest_dumped_timestamp;
}

std::string age_text(std::int64_t dump_time) {
  const std::int64_t hours = (std::time(nullptr) - dump_time) / 3600;
  if (hours < 0) return "in the future by this machine's clock";
  if (hours == 0) return "less than an hour ago";
  return (hours < 48 ? counted(hours, "hour") : counted(hours / 24, "day")) + " ago";
}

void refuse_old_dump(const Inventory& inventory, Duration limit) {
  const Place option{.field = "--max-age"};
  const std::optional<std::int64_t> taken = dump_time(inventory);
  if (!taken) throw Error::bad_input("the input has no dump that tells its age", option);
  if (std::time(nullptr) - *taken <= std::chrono::duration_cast<std::chrono::seconds>(limit).count()) return;
  throw Error::bad_input(
      fmt::format("the dump is from {}, which is more than {} ago", timestamp_text(*taken), duration_text(limit)),
      option, "take a new one");
}

}  // namespace koord::kube
