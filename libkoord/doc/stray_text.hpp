#pragma once

#include <string>
#include <string_view>

/// Recognises what gets into a file by mistake, so that a fault is reported with its real cause. Each hint says what
/// the text is and what to do, and never quotes it. It is empty if there is nothing to say.
namespace koord::doc {

/// For a line that could not be read: a template, a conflict marker, another program's message.
std::string stray_text_hint(std::string_view line);
/// For a key that nothing expects: a message with a colon in it is valid YAML.
std::string stray_key_hint(std::string_view key);
/// For a value that was refused: a variable that was not expanded, or what pasting from a web page leaves.
std::string stray_value_hint(std::string_view value);
/// For the first bytes of a file: an archive, or an encoding that is not read.
std::string foreign_format_hint(std::string_view start);

/// Whether a name has what only a variable, a template's action or a <placeholder> would put in it.
bool has_placeholder(std::string_view text);

}  // namespace koord::doc
