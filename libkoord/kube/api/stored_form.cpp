#include "kube/api/stored_form.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "kube/api/child_index.hpp"
#include "kube/api/field_storage.hpp"

namespace koord::kube {
namespace {

using doc::Type;
using doc::Value;

std::string_view text_of(const Value& object, std::string_view key) {
  const Value* member = object.find(key);
  return member != nullptr && member->type() != Type::null ? member->text() : "";
}

/// A scalar's text. kubectl sends 1.0 and 1e3 as whole numbers.
std::string scalar_text(const Value& value) {
  if (value.type() == Type::null) return {};
  if (value.type() == Type::number && value.text().find_first_of(".eE") != std::string_view::npos) {
    const double number = parse_real(value.text()).value_or(0.5);
    if (std::abs(number) < 1e15 && number == std::floor(number)) return std::to_string(std::llround(number));
  }
  return std::string(value.text());
}

/// The notation that an amount is stored in, if not the decimal one. It is lost when the amount needs no suffix.
std::string_view notation_of(const Value& written, Quantity amount) {
  const std::string_view text = written.text();
  if (written.type() != Type::string || amount.is_zero()) return "";
  if (text.ends_with('i')) return amount.is_whole() && amount.units() % 1024 == 0 ? " binary" : "";
  const bool has_exponent = text.find_first_of("eE") < text.size() - 1;
  return has_exponent && (!amount.is_whole() || amount.units() % 1000 == 0) ? " exponent" : "";
}

class FormWriter {
 public:
  explicit FormWriter(const StoredFormOptions& options) : options_(options) {}

  std::string take() { return std::move(form_); }

  /// Writes nothing for a member that is stored as if it were absent. `holder` is the object that has it.
  void write_member(const Value& member, const Value& holder, std::string_view parent) {
    if (member.type() == Type::null) return;
    const StorageRule& rule = storage_rule_for(member.key(), parent);
    const std::size_t start = form_.size();
    write_text(rule.storage == Storage::service_account ? "serviceAccountName" : member.key());
    if (!write_content(member, holder, rule)) form_.resize(start);
  }

  /// For a member of a map whose values have this storage.
  void write_entry(const Value& entry, Storage storage) {
    if (storage == Storage::strings && std::ranges::count(options_.ignored_keys, entry.key()) > 0) return;
    write_text(entry.key());
    if (storage == Storage::amounts) {
      write_amount(entry, amount_of(entry).rounded_to_millis());
    } else {
      write_text(scalar_text(entry));
    }
  }

 private:
  static Quantity amount_of(const Value& value) { return Quantity::parse(trim(value.text())).value_or(Quantity()); }

  /// Its length comes first, so that no text can pass for the end of another.
  void write_text(std::string_view text) {
    form_ += std::to_string(text.size());
    form_ += ':';
    form_ += text;
  }

  void write_amount(const Value& written, Quantity amount) {
    write_text(amount.text() + std::string(options_.notation_matters ? notation_of(written, amount) : ""));
  }

  /// Returns whether the member differs from none.
  bool write_content(const Value& member, const Value& holder, const StorageRule& rule) {
    if (rule.storage == Storage::dropped) return false;
    if (member.type() == Type::array) {
      write_array(member);
      return !member.children().empty();
    }
    if (member.type() == Type::object) {
      const bool has_members = write_object(member, member.key(), rule.storage);
      return has_members || rule.storage == Storage::plain;
    }
    if (rule.storage == Storage::amount || rule.storage == Storage::amount_or_zero) {
      write_amount(member, amount_of(member));
      return rule.storage == Storage::amount || !amount_of(member).is_zero();
    }
    const std::string text = scalar_text(member);
    write_scalar(member.type(), text);
    if (rule.storage == Storage::pointer) return rule.default_value.empty() || text != rule.default_value;
    if (is_zero_value(member.type(), text)) return false;
    if (rule.storage == Storage::service_account) return text_of(holder, "serviceAccountName").empty();
    if (rule.storage == Storage::pull_policy) {
      return text != default_pull_policy(text_of(holder, member.key() == "pullPolicy" ? "reference" : "image"));
    }
    return text != rule.default_value;
  }

  /// A port may be a number or a name, so the type counts.
  void write_scalar(Type type, std::string_view text) {
    if (type == Type::number || type == Type::boolean) form_ += '#';
    write_text(text);
  }

  void write_array(const Value& array) {
    form_ += '[';
    for (const Value& item : array.children()) {
      if (item.type() == Type::object) {
        write_object(item, array.key(), Storage::plain);
      } else if (item.type() == Type::array) {
        write_array(item);
      } else if (scalar_text(item).empty()) {
        form_ += "{}";  // null stands for the empty value of whatever type the items have
      } else {
        write_scalar(item.type(), scalar_text(item));
      }
    }
    form_ += ']';
  }

  /// Returns whether any member was written.
  bool write_object(const Value& object, std::string_view key, Storage storage) {
    const std::size_t first = members_.size();
    for (const Value& member : object.children()) members_.push_back(&member);
    const std::size_t last = members_.size();
    std::ranges::sort(std::span(members_).subspan(first), {}, &Value::key);
    form_ += '{';
    const std::size_t start = form_.size();
    for (std::size_t at = first; at < last; ++at) {
      if (storage == Storage::strings || storage == Storage::amounts) {
        write_entry(*members_[at], storage);
      } else {
        write_member(*members_[at], object, key);
      }
    }
    members_.resize(first);
    const bool has_members = form_.size() > start;
    form_ += '}';
    return has_members;
  }

  const StoredFormOptions& options_;
  std::string form_;
  /// The members of each object that is being written, sorted; the innermost object's come last.
  std::vector<const Value*> members_;
};

std::string form_of_member(const Value& member, const Value& holder, std::string_view parent) {
  const StoredFormOptions options;
  FormWriter writer(options);
  const Storage storage = storage_rule_for(parent, "resources").storage;
  if (storage == Storage::strings || storage == Storage::amounts) {
    writer.write_entry(member, storage);
  } else {
    writer.write_member(member, holder, parent);
  }
  return writer.take();
}

bool holds_members(const Value& live, const Value& applied, std::string_view key, Leeway leeway);

/// Each applied item must be held by a live one, in the same order.
bool holds_items(const Value& live, const Value& applied, Leeway leeway) {
  const auto items = live.children();
  auto next = items.begin();
  for (const Value& wanted : applied.children()) {
    next = std::find_if(next, items.end(),
                        [&](const Value& item) { return holds_members(item, wanted, applied.key(), leeway); });
    if (next == items.end()) return false;
    ++next;
  }
  return true;
}

bool holds_members(const Value& live, const Value& applied, std::string_view key, Leeway leeway) {
  const ChildIndex in_live(live);
  return std::ranges::all_of(applied.children(), [&](const Value& wanted) {
    if (wanted.type() == Type::null) return true;
    const Value* own = in_live.find(wanted.key());
    if (own == nullptr) return leeway.missing_members || form_of_member(wanted, applied, key).empty();
    if (wanted.type() == Type::object && own->type() == Type::object) {
      return holds_members(*own, wanted, wanted.key(), leeway);
    }
    const bool is_list_of_objects =
        wanted.type() == Type::array && !wanted.children().empty() && wanted.children()[0].type() == Type::object;
    if (!merge_key_of(wanted.key()).empty() || (is_list_of_objects && leeway.longer_lists)) {
      return holds_items(*own, wanted, leeway);
    }
    return form_of_member(*own, live, key) == form_of_member(wanted, applied, key);
  });
}

}  // namespace

std::string stored_form(const Value& value, const StoredFormOptions& options) {
  FormWriter writer(options);
  writer.write_member(value, Value(), "");
  return writer.take();
}

bool is_stored_as_absent(const Value& member, const Value& holder, std::string_view parent) {
  return form_of_member(member, holder, parent).empty();
}

bool already_holds(const Value& live, const Value& applied, Leeway leeway) {
  if (applied.type() == Type::array) return holds_items(live, applied, leeway);
  return holds_members(live, applied, applied.key(), leeway);
}

}  // namespace koord::kube
