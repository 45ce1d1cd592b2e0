#pragma once

#include <functional>
#include <optional>

#include "scratch_files.hpp"
#include "sim/commands/options.hpp"

/// What the targets for `simulate` share. The texts of an input are named after the options that take them.
namespace koord::fuzz {

/// With a small cluster, unless the input has its own. None if a text has a name that neither every question nor
/// `own_names` has, or if the run would be long.
std::vector<NamedText> simulate_texts_in(std::string_view bytes, std::initializer_list<std::string_view> own_names);

/// Puts a question about the files, and checks the report. False if they are refused.
bool is_answered(const ScratchFiles& files, const std::function<sim::Answer(const sim::CommonOptions&)>& ask);

}  // namespace koord::fuzz
