#pragma once

#include "doc/writer.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// One versioned object, as koordctl-simulate(1) describes it.
void write_answer(doc::Writer& out, const Answer& answer);

/// Adds `notes`, each with its kind and code, and the `accepted` codes to an object that is open.
void write_coded_notes(doc::Writer& out, std::span<const kube::Note> notes);

}  // namespace koord::sim
