#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kube/api/names.hpp"

/// The fields that the known releases of Kubernetes have in the kinds that are read, and what each may hold.
namespace koord::kube::schema {

struct Struct;

struct Member {
  enum class Holds { one, list, map };
  enum class Type {
    string,
    int32,
    int64,
    count,
    file_mode,
    boolean,
    amount,
    port,
    port_or_name,
    labels,
    annotations,
    structure,
    anything
  };

  std::string_view name;
  Holds holds = Holds::one;
  Type type = Type::string;
  const Struct* structure = nullptr;
  /// For a string: the rule that it follows, or the words that it may be. An empty string counts as absent.
  std::optional<NameRule> rule;
  std::vector<std::string_view> words;
  bool is_required = false;
  bool scheduling_reads = false;
};

struct Struct {
  std::vector<Member> members;
  /// The names of those that are required.
  std::vector<std::string_view> required;

  /// Null if there is none.
  const Member* find(std::string_view name) const;
};

/// A kind, or a part of one, by its name in `table`.
const Struct& struct_named(std::string_view name);

/// The text that the structs are made from.
extern const std::string_view table;

}  // namespace koord::kube::schema
