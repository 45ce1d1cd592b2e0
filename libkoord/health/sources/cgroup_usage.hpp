#pragma once

#include <string>

/// Which pods and systemd units use the most of what is short. Their cgroups count it, so no process is looked
/// at.
namespace koord::health {

class NodeView;

// Each is a clause for a finding's message, which starts with "; ". It is empty if none is to blame, or if the
// cgroups cannot be read quickly.
std::string name_owners_of_tasks(NodeView& node);
std::string name_owner_of_memory(NodeView& node);

// These two take two samples, a tenth of a second apart. Checks share them through NodeView.
std::string name_owner_of_cpu_time(NodeView& node);
std::string name_owner_of_io(NodeView& node);

}  // namespace koord::health
