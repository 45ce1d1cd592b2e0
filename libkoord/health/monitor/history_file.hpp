#pragma once

#include "health/model/changes.hpp"

/// The history of a state, in the file STATE.history. It is apart from the state so that a sweep which finds no change,
/// as most do, neither reads nor writes it.
namespace koord::health {

/// Oldest first. It is empty if the file is absent or damaged. Throws an Error for a file that cannot be read, is
/// something else, or is from a later release.
std::vector<StatusChange> read_history(const std::string& state_path);

/// Throws an Error if it cannot, and leaves alone any file for which read_history() does.
void append_to_history(const std::string& state_path, const std::vector<StatusChange>& changes);

}  // namespace koord::health
