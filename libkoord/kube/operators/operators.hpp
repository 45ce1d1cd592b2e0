#pragma once

#include "kube/controllers/edits.hpp"

namespace koord::kube {

/// Does what the operators would about the add-ons' objects of the input: adds a workload for each group of pods that
/// one newly wants, and updates those that it has. An object that looks like a workload and has no row in the table of
/// kinds is a gap. Call it once, after the last object is loaded and before apply_edits(). Running pods that
/// the edits name by their object get a workload too, for the edits to find.
void run_operators(const Edits& edits, Inventory& inventory);

}  // namespace koord::kube
