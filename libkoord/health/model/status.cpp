#include "health/model/status.hpp"

namespace koord::health {

std::string_view status_name(Status status) {
  switch (status) {
    case Status::skipped: return "skipped";
    case Status::ok: return "ok";
    case Status::warning: return "warning";
    case Status::unknown: return "unknown";
    case Status::critical: return "critical";
  }
  return {};
}

int severity(Status status) {
  switch (status) {
    case Status::skipped: return 0;
    case Status::ok: return 1;
    case Status::warning: return 2;
    case Status::unknown: return 3;
    case Status::critical: return 4;
  }
  return 0;
}

}  // namespace koord::health
