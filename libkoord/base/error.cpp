#include "base/error.hpp"

#include <system_error>
#include <utility>

namespace koord {

std::string Place::text() const {
  std::string text = file;
  if (line != 0) text += (file.empty() ? "line " : ":") + std::to_string(line);
  for (const std::string* part : {&object, &field}) {
    if (part->empty()) continue;
    if (!text.empty()) text += ": ";
    text += *part;
  }
  return text;
}

Error::Error(Kind kind, std::string message, Place place, std::string hint)
    : kind_(kind), message_(std::move(message)), place_(std::move(place)), hint_(std::move(hint)) {
  text_ = place_.text();
  if (!text_.empty()) text_ += ": ";

  text_ += message_;
  if (!hint_.empty()) text_ += " (" + hint_ + ")";
}

Error Error::bad_input(std::string message, Place place, std::string hint) {
  return {Kind::bad_input, std::move(message), std::move(place), std::move(hint)};
}

Error Error::not_modelled(std::string message, Place place, std::string hint) {
  return {Kind::not_modelled, std::move(message), std::move(place), std::move(hint)};
}

Error Error::could_not_run(std::string message, std::string hint) {
  return {Kind::could_not_run, std::move(message), {}, std::move(hint)};
}

Error Error::within(const Place& outer) const {
  Place place = place_;
  if (place.file.empty()) place.file = outer.file;
  if (place.line == 0) place.line = outer.line;
  if (place.object.empty()) place.object = outer.object;
  if (place.field.empty()) place.field = outer.field;
  return Error(kind_, message_, std::move(place), hint_).with_code(code_);
}

Error Error::with_code(std::string_view code) const {
  Error copy = *this;
  copy.code_ = code;
  return copy;
}

std::string_view Error::code() const {
  if (!code_.empty()) return code_;
  switch (kind_) {
    case Kind::bad_input: return "bad-input";
    case Kind::not_modelled: return "not-modelled";
    case Kind::could_not_run: break;
  }
  return "could-not-run";
}

std::string errno_text(int number) { return std::generic_category().message(number); }

}  // namespace koord
