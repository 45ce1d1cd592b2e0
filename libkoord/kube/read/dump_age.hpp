#pragma once

#include "base/duration.hpp"
#include "kube/api/inventory.hpp"

namespace koord::kube {

/// When the cluster was as the input has it, in seconds since 1970: the time of a snapshot, or else the newest
/// timestamp of a dumped object. Nothing if the input has neither.
std::optional<std::int64_t> dump_time(const Inventory& inventory);

/// How long ago that was by this machine's clock, in round terms: "less than an hour ago", "3 days ago".
std::string age_text(std::int64_t dump_time);

/// A dump that is older than `limit`, or that does not tell its age, is bad input.
void refuse_old_dump(const Inventory& inventory, Duration limit);

}  // namespace koord::kube
