#pragma once

#include <map>
#include <string>

#include "doc/field.hpp"

namespace koord::kube {

/// The API server gives a long list in pages. This finds a list of which the input has only some, in any order.
class ListPages {
 public:
  void add(const doc::Field& list, std::size_t items);
  /// Throws a bad-input Error for a list that is incomplete.
  void check() const;

 private:
  struct Pages {
    Place first_with_more;
    bool has_more = false;
    bool has_last = false;
    std::int64_t items = 0;
    std::int64_t items_promised = 0;
  };

  /// By kind and resourceVersion, which the pages of one list share.
  std::map<std::pair<std::string, std::string>, Pages> lists_;
};

}  // namespace koord::kube
