#pragma once

#include "kube/controllers/node_templates.hpp"

namespace koord::kube {

/// A pool's template: a Node, a list of a Node and what comes with it, or the short form. `name` is for a short one.
NodeTemplate decode_pool_template(const doc::Field& field, const std::string& name, Notes& notes);

}  // namespace koord::kube
