#include <cstdint>

#include "base/log.hpp"
#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  // A damaged file gets a warning, and there are millions of them.
  koord::log::set_level(koord::log::Level::error);
  koord::fuzz::KOORD_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
