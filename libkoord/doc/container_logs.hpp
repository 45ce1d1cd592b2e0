#pragma once

#include "doc/input.hpp"

/// `kubectl cluster-info dump` writes each container's log between its lists, with a line before it and one after.
namespace koord::doc {

constexpr std::string_view start_of_log = "==== START logs for container ";

/// The window must start with `start_of_log`. Moves it past the line that ends that log.
void skip_container_log(Input& input);

}  // namespace koord::doc
