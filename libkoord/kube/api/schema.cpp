#include "kube/api/schema.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "base/text.hpp"
#include "doc/value.hpp"

namespace koord::kube::schema {
namespace {

using Structs = std::unordered_map<std::string_view, Struct>;

constexpr std::pair<std::string_view, Member::Type> type_words[] = {
    {"string", Member::Type::string},
    {"int", Member::Type::int32},
    {"long", Member::Type::int64},
    {"count", Member::Type::count},
    {"mode", Member::Type::file_mode},
    {"bool", Member::Type::boolean},
    {"amount", Member::Type::amount},
    {"port", Member::Type::port},
    {"portOrName", Member::Type::port_or_name},
    {"labels", Member::Type::labels},
    {"annotations", Member::Type::annotations},
    {"any", Member::Type::anything},
};

constexpr std::pair<std::string_view, NameRule> rule_words[] = {
    {"subdomain", NameRule::dns_subdomain}, {"label", NameRule::dns_label},      {"portName", NameRule::port},
    {"key", NameRule::label_key},           {"configKey", NameRule::config_key}, {"labelValue", NameRule::label_value},
};

void set_type(Member& member, std::string_view word, Structs& structs) {
  if (word.starts_with('[') || word.starts_with('{')) {
    member.holds = word.starts_with('[') ? Member::Holds::list : Member::Holds::map;
    word = word.substr(1, word.size() - 2);
  }
  const auto* type = std::ranges::find_if(type_words, [&](const auto& entry) { return entry.first == word; });
  const auto* rule = std::ranges::find_if(rule_words, [&](const auto& entry) { return entry.first == word; });
  if (type != std::end(type_words)) {
    member.type = type->second;
  } else if (rule != std::end(rule_words)) {
    member.rule = rule->second;
  } else if (word.find('|') != std::string_view::npos) {
    member.words = split(word, "|");
  } else {
    member.type = Member::Type::structure;
    member.structure = &structs[word];
  }
}

Member parse_member(std::string_view word, Structs& structs) {
  Member member{.is_required = word.ends_with('*'), .scheduling_reads = word.starts_with('!')};
  if (member.is_required) word.remove_suffix(1);
  if (member.scheduling_reads) word.remove_prefix(1);
  const std::size_t colon = word.find(':');
  member.name = word.substr(0, colon);
  if (colon != std::string_view::npos) set_type(member, word.substr(colon + 1), structs);
  return member;
}

Structs parse_table() {
  Structs structs;
  std::vector<Member>* members = nullptr;
  for (const std::string_view line : split(table, "\n")) {
    if (line.starts_with('#')) continue;
    for (const std::string_view word : split(trim(line), " ")) {
      if (word.ends_with(':')) {
        members = &structs[word.substr(0, word.size() - 1)].members;
      } else if (members == nullptr) {
        throw std::logic_error("the schema starts with a field");
      } else if (word.starts_with('+')) {
        const std::vector<Member>& included = structs.at(word.substr(1)).members;
        members->insert(members->end(), included.begin(), included.end());
      } else {
        members->push_back(parse_member(word, structs));
      }
    }
  }
  for (auto& [name, structure] : structs) {
    for (const Member& member : structure.members) {
      if (member.is_required) structure.required.push_back(member.name);
    }
  }
  return structs;
}

}  // namespace

const Member* Struct::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(members, [&](const Member& member) { return doc::is_same_key(member.name, name); });
  return found == members.end() ? nullptr : &*found;
}

const Struct& struct_named(std::string_view name) {
  // Never destroyed, as a thread may still decode while the process exits.
  static const auto* const structs = new Structs(parse_table());
  return structs->at(name);
}

}  // namespace koord::kube::schema
