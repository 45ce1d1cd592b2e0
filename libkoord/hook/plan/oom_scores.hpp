#pragma once

#include "hook/plan/plan.hpp"

/// The oom_score_adj of a container's processes. That of its first process stands for the container's.
namespace koord::hook {

constexpr std::string_view oom_score_file = "oom_score_adj";

/// In the order of cgroup.procs, without the processes that have ended or cannot be seen.
std::vector<std::string> read_oom_scores(const TargetNode& target, const std::string& cgroup);
/// Gives `score` to each of those. Fails with ESRCH if there are none.
Expected<void> write_oom_scores(const TargetNode& target, const std::string& cgroup, const std::string& score);

/// Adds a change if any process of the cgroup has another score.
void compare_oom_scores(const TargetNode& target, const std::string& cgroup, const DesiredValue<std::int64_t>& wanted,
                        const Subject& subject, Plan& plan);

}  // namespace koord::hook
