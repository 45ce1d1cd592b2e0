// Label selectors, in kubectl's syntax and as objects.
#include "kube/api/selector.hpp"

#include "doc/read.hpp"
#include "target.hpp"

void koord::fuzz::selector(std::string_view bytes) {
  using kube::LabelSelector;
  LabelSelector selector;
  try {
    selector = bytes.starts_with("match") ? LabelSelector::decode(doc::parse(bytes, "input").root())
                                          : LabelSelector::parse(bytes);
  } catch (const Error&) {
    return;
  }
  if (selector.is_null) return;
  kube::Labels labels;
  for (const kube::Requirement& requirement : selector.requirements) {
    if (!requirement.values.empty()) labels.set(requirement.key, requirement.values.back());
  }
  const LabelSelector again = LabelSelector::parse(selector.text());
  require(again.text() == selector.text(), "a selector reads back");
  require(again.matches(labels) == selector.matches(labels), "and matches alike");
}
