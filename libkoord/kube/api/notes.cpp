#include "kube/api/notes.hpp"

#include "base/log.hpp"

namespace koord::kube {
namespace {

/// Past this many, only a warning with a new code is kept.
constexpr std::size_t most_warnings = 200;

std::string with_place(const Place& place, std::string_view message) {
  const std::string where = place.text();
  return where.empty() ? std::string(message) : fmt::format("{}: {}", where, message);
}

}  // namespace

Notes Notes::with_same_acceptance() const {
  Notes notes;
  notes.accepted_codes_ = accepted_codes_;
  return notes;
}

void Notes::add(Note note, std::string_view message) {
  if (known_messages_.contains(message)) return;
  if (note.kind == Note::Kind::warning && accepts(note.code)) note.kind = Note::Kind::accepted;
  if (note.kind == Note::Kind::warning && ++warning_count_ > most_warnings && has(note.code)) {
    assume("further-warnings", "further warnings with the same codes are left out");
    return;
  }
  known_messages_.emplace(message);
  codes_.insert(note.code);
  messages_.emplace_back(message);
  notes_.push_back(std::move(note));
}

void Notes::warn(std::string_view code, const Place& place, std::string_view message) {
  if (known_messages_.contains(message)) return;
  add({Note::Kind::warning, code, with_place(place, message)}, message);
}

void Notes::assume(std::string_view code, std::string_view message) {
  if (known_messages_.contains(message)) return;
  add({Note::Kind::assumption, code, std::string(message)}, message);
}

void Notes::gap(std::string_view code, const Place& place, std::string_view message, std::string_view hint) {
  if (accepts(code)) {
    add({Note::Kind::accepted, code, with_place(place, message)}, message);
    return;
  }
  const std::string way_out = fmt::format("{}{}--assume {} accepts this", hint, hint.empty() ? "" : "; or ", code);
  throw Error::not_modelled(std::string(message), place, way_out).with_code(code);
}

void Notes::add_all(const Notes& other) {
  for (std::size_t at = 0; at < other.notes_.size(); ++at) add(other.notes_[at], other.messages_[at]);
}

std::vector<std::string_view> Notes::texts(Note::Kind kind) const {
  std::vector<std::string_view> texts;
  for (const Note& note : notes_) {
    if (note.kind == kind) texts.emplace_back(note.text);
  }
  return texts;
}

void log_warnings(std::span<const Note> notes) {
  for (const Note& note : notes) {
    if (note.kind == Note::Kind::warning) log::warning("{} [{}]", note.text, note.code);
  }
}

}  // namespace koord::kube
