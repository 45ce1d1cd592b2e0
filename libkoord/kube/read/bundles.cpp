#include "kube/read/bundles.hpp"

#include <map>

#include "base/text.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view resources_directory = "cluster-resources/";

bool has_any_key(const doc::Value& value, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return value.find(key) != nullptr; });
}

bool is_no_object(const doc::Value& value, bool is_in_a_bundle) {
  if (value.type() == doc::Type::array) {
    return std::ranges::all_of(value.children(),
                               [&](const doc::Value& item) { return is_no_object(item, is_in_a_bundle); });
  }
  if (const doc::Value* kind = value.find("kind")) {
    return is_in_a_bundle && is_one_of(kind->text(), {"APIGroup", "APIGroupList", "APIResourceList"});
  }
  // The last two are those of kube-scheduler-simulator's snapshot.
  return !has_any_key(value, {"apiVersion", "metadata", "items"}) &&
         (is_in_a_bundle || !has_any_key(value, {"spec", "object", "nodes", "pods"}));
}

}  // namespace

bool is_a_support_bundle(std::span<const std::string> files) {
  return std::ranges::any_of(
      files, [](const std::string& file) { return file.find(resources_directory) != std::string::npos; });
}

bool is_about_something_else(const doc::Field& document, bool is_in_a_bundle) {
  const doc::Value& value = document.value();
  if (value.is_container() && value.children().empty()) return false;
  // Beside manifests, a YAML file without a kind is most often the source of some that are not rendered.
  const bool may_be_anything = is_in_a_bundle || (document.origin()->file.ends_with(".json") && value.is_container());
  return may_be_anything && is_no_object(value, is_in_a_bundle);
}

std::string resource_with_errors(std::string_view file) {
  constexpr std::string_view ending = "-errors.json";
  const std::size_t directory = file.rfind(resources_directory);
  if (directory == std::string_view::npos || !file.ends_with(ending)) return {};
  file.remove_suffix(ending.size());
  const std::string name = join(split(file.substr(directory + resources_directory.size()), "-"), "");
  const std::map<std::string_view, std::string_view> other_names{{"pvs", "persistentvolumes"},
                                                                 {"pvcs", "persistentvolumeclaims"},
                                                                 {"resourcequota", "resourcequotas"},
                                                                 {"storage", "storageclasses"}};
  return other_names.contains(name) ? std::string(other_names.at(name)) : name;
}

}  // namespace koord::kube
