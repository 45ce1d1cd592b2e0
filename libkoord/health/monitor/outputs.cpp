#include "health/monitor/outputs.hpp"

#include "base/error.hpp"
#include "base/file_guard.hpp"

namespace koord::health {

void declare_output(const std::string& path) {
  try {
    file_guard::add_output(path);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) throw;
  }
}

}  // namespace koord::health
