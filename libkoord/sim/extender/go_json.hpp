#pragma once

#include <string_view>

#include "doc/field.hpp"

/// JSON as Go's encoding/json decodes it into a struct, which is how kube-scheduler reads an extender's reply.
/// What Go refuses throws a bad-input Error, which names the field and quotes nothing.
namespace koord::sim::extender::go_json {

/// The first value of `text`. What follows it is ignored, and what is not Unicode in a string becomes U+FFFD.
doc::Document parse(std::string_view text);

/// Returns `value`, which must be null or have this type. `name` is for the message.
doc::Field typed(const doc::Field& value, doc::Type type, std::string_view name);

/// Whether a key stands for the struct's field `name`: their case does not matter.
bool is_key_of(std::string_view key, std::string_view name);

/// A struct's field. Of several keys for it the last counts, and each must have the right type.
doc::Field field(const doc::Field& object, std::string_view name, doc::Type type);

/// A field of type int64, which takes no fraction and no exponent. It is 0 when absent.
std::int64_t integer_field(const doc::Field& object, std::string_view name);

}  // namespace koord::sim::extender::go_json
