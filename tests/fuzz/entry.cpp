#include <cstdint>

#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  koord::fuzz::KOORD_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
