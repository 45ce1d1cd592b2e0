#pragma once

#include <string>
#include <vector>

/// Keeps any output of this process from replacing one of its inputs, or another output. Files are compared by what
/// they are, so links and other spellings do not matter. doc's readers and Output::to_file report here by themselves.
/// A clash is a bad-input Error, whichever of the two comes first. Any thread may call these.
namespace koord::file_guard {

/// "-" is standard input.
void add_input(const std::string& path);

/// Checks a file against the outputs that are known so far, and does not remember it.
void check_input(const std::string& path);

/// Declares an output ahead of time, so that a clash is found before anything is changed. It may replace the inputs
/// that are spelt as in `replaceable`, and no others. Declaring a path twice is a clash.
void add_output(const std::string& path, const std::vector<std::string>& replaceable = {});

/// As add_output, but a path that is known by this spelling is the same output, being written again.
void ensure_output(const std::string& path);

/// Forgets all files. It is for tests, which run many commands' worth of work in one process.
void reset();

}  // namespace koord::file_guard
