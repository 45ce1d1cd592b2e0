#pragma once

#include "health/model/sample.hpp"

/// The kernel's counters of faults that do not heal by themselves. They count until a reboot, or until `health ack`.
namespace koord::health {

/// Notes the counter among a check's kept figures, and gives how far it has risen since it was acknowledged.
std::uint64_t count_unacknowledged(Counters& kept, const std::string& subject, std::uint64_t counter);

/// Acknowledges all as far as they were last read. Gives the subjects of those that had risen.
std::vector<std::string> acknowledge_counts(Samples& samples);

/// Takes over what has been acknowledged in `saved`.
void take_up_acknowledged_counts(Samples& samples, const Samples& saved);

}  // namespace koord::health
