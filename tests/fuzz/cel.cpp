#include "base/error.hpp"
#include "cel/selector.hpp"
#include "target.hpp"

void koord::fuzz::cel(std::string_view bytes) {
  static const std::string domain = "gpu.example.com";
  static const cel::Device device{.driver = domain,
                                  .attributes = {{domain, "model", std::string(" Größe-x ")},
                                                 {domain, "numa", std::int64_t{1}},
                                                 {domain, "mig", true},
                                                 {domain, "version", *cel::Version::parse("550.54.15-rc.1+b7")}},
                                  .capacity = {{domain, "memory", *Quantity::parse("40Gi")}}};
  try {
    const cel::Selector selector = cel::Selector::compile(bytes);
    require(selector.matches(device) == selector.matches(device), "a selector answers alike twice");
  } catch (const Error& error) {
    require(!error.message().empty(), "a refusal has a reason");
  }
}
