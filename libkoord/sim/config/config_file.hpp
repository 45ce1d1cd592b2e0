#pragma once

#include "doc/field.hpp"

namespace koord::sim {

/// The one document of the file; or, among the manifests that install a scheduler, the one that is a
/// KubeSchedulerConfiguration or a ConfigMap that holds one. None, or several, is bad input.
doc::Document read_config_file(const std::string& path);

}  // namespace koord::sim
