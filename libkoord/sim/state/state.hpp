#pragma once

#include "doc/writer.hpp"
#include "kube/read/load.hpp"
#include "sim/engine/engine.hpp"

namespace koord::sim {

/// The cluster as the run left it, as a List that a later -f takes. The input must have kept its documents.
void write_state(doc::Writer& out, const Engine& run);

/// That state, as a later run would read it, with what else the input knew: its time, its gaps and its other objects.
kube::Inventory state_of(const Engine& run, const kube::LoadOptions& loading);

}  // namespace koord::sim
