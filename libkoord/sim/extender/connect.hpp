#pragma once

#include "sim/framework/extender.hpp"

namespace koord::sim {

/// The extenders of a config, in its order. Nothing is contacted yet. Unless `allowed`, nothing ever is: a pod that
/// reaches one is then a gap in the run's notes. Requests need the objects' documents (LoadOptions::keep_documents).
Extenders connect_extenders(const Config& config, bool allowed, kube::Notes& notes);

}  // namespace koord::sim
