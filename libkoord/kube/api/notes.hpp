#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace koord::kube {

/// One thing that a result says besides its answer.
struct Note {
  enum class Kind {
    warning,     // a doubt about the input
    assumption,  // what was worked out, or taken for granted
    accepted,    // a gap or a warning whose code the user accepted
  };

  Kind kind;
  /// Stable across releases, and listed in koordctl-codes(7). It is a string literal.
  std::string_view code;
  std::string text;
};

/// The notes of an input or of a run, in order and each once. Nothing is logged here.
class Notes {
 public:
  /// What has this code is no longer a gap or a warning. It is listed as accepted.
  void accept(std::string_view code) { accepted_codes_.emplace(code); }
  bool accepts(std::string_view code) const { return accepted_codes_.contains(code); }
  /// Empty notes that accept the same codes.
  Notes with_same_acceptance() const;

  /// A message is kept for the first place that has it, so a fault in 1,000 replicas is one line.
  void warn(std::string_view code, const Place& place, std::string_view message);
  void warn(std::string_view code, std::string_view message) { warn(code, {}, message); }
  void assume(std::string_view code, std::string_view message);
  /// The answer depends on something that is not modelled, or not in the input. This throws an Error for exit code 3,
  /// unless the code is accepted: then it returns, and the caller goes on as if that thing were absent.
  void gap(std::string_view code, const Place& place, std::string_view message, std::string_view hint = {});

  /// Appends those of `other` that are new.
  void add_all(const Notes& other);

  const std::vector<Note>& all() const { return notes_; }
  std::vector<std::string_view> texts(Note::Kind kind) const;
  /// Lets a caller skip working out a place.
  bool has(std::string_view code) const { return codes_.contains(code); }

 private:
  void add(Note note, std::string_view message);

  std::set<std::string, std::less<>> accepted_codes_;
  std::vector<Note> notes_;
  /// Each note's text without its place, in the order of `notes_`.
  std::vector<std::string> messages_;
  std::set<std::string, std::less<>> known_messages_;
  std::set<std::string_view> codes_;
  std::size_t warning_count_ = 0;
};

/// Writes the warnings to standard error, each with its code.
void log_warnings(std::span<const Note> notes);
inline void log_warnings(const Notes& notes) { log_warnings(notes.all()); }

}  // namespace koord::kube
