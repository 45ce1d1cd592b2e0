#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace koord::health {

/// A Node's allocatable resources and conditions, and the requests of its pods that have not finished.
struct Allocation {
  struct Amounts {
    std::int64_t millicores = 0;
    std::int64_t bytes = 0;
    std::int64_t pods = 0;
  };
  struct Pod {
    std::string name;  // "namespace/name"
    Amounts requests;
    std::string uid;
  };
  struct Condition {
    std::string type;
    std::string status;
    std::string message;
  };

  std::optional<Amounts> allocatable;  // absent without the Node
  std::vector<Condition> conditions;
  std::vector<Pod> pods;
};

}  // namespace koord::health
