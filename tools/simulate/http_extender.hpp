#pragma once

#include "sim/framework/extender.hpp"

namespace koord::simulate {

/// The extenders of a config, ready to be called. Unless `allowed`, there are none, and one that is not ignorable is a
/// not-modelled Error. Their requests need the objects' documents.
sim::Extenders connect_extenders(const sim::Config& config, bool allowed, kube::Notes& notes);

}  // namespace koord::simulate
