#pragma once

#include <algorithm>
#include <vector>

namespace koord {

/// It takes linear time if the items are in order already.
template <typename T>
void sort_without_repeats(std::vector<T>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace koord
