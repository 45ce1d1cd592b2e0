#pragma once

#include "health/model/log_memory.hpp"
#include "health/model/sample.hpp"
#include "health/model/trend.hpp"

namespace koord::health {

/// What one sweep leaves for the next.
struct State {
  std::string boot_id;
  Samples samples;
  Trends trends;
  LogMemory kernel_log;
};

}  // namespace koord::health
