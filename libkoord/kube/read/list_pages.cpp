#include "kube/read/list_pages.hpp"

#include <algorithm>

namespace koord::kube {

void ListPages::add(const doc::Field& list, std::size_t items) {
  const doc::Field metadata = list["metadata"];
  Pages& pages = lists_[{list["kind"].text(), std::string(metadata["resourceVersion"].value().text())}];
  const std::int64_t remaining = metadata["remainingItemCount"].integer_in(0, INT32_MAX, 0);
  pages.items += static_cast<std::int64_t>(items);
  pages.items_promised = std::max(pages.items_promised, static_cast<std::int64_t>(items) + remaining);
  if (remaining == 0 && metadata["continue"].string("").empty()) {
    pages.has_last = true;
  } else if (!pages.has_more) {
    pages.has_more = true;
    pages.first_with_more = metadata[metadata["continue"] ? "continue" : "remainingItemCount"].place();
  }
}

void ListPages::check() const {
  for (const auto& [key, pages] : lists_) {
    if (!pages.has_more || (pages.has_last && pages.items >= pages.items_promised)) continue;
    throw Error::bad_input("the list is incomplete: the input lacks some of its pages", pages.first_with_more,
                           "save it with kubectl get, which asks for all of them");
  }
}

}  // namespace koord::kube
