#include "simulate/heap.hpp"

#ifdef KOORD_MIMALLOC
#include <mimalloc.h>

#include <future>
#include <memory>
#include <new>

#include "base/platform.hpp"

// mimalloc's own operator new aborts when memory runs out. These throw, so that the command can say so.
void* operator new(std::size_t bytes) {
  if (void* memory = mi_malloc(bytes)) return memory;
  throw std::bad_alloc();
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }

// Not every build of mimalloc replaces these.
void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t) noexcept { mi_free(memory); }
void operator delete[](void* memory) noexcept { mi_free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { mi_free(memory); }

// mimalloc's own option for this would first take pages from the machine's reserved pool, which belongs to pods.
static void offer_huge_pages() {
  // mi_manage_os_memory wants a region that is aligned as its segments are, and none is larger than this.
  constexpr std::size_t alignment = 64 << 20;
  constexpr std::size_t bytes = 256 << 20;
  std::size_t mapped = bytes + alignment;
  void* region = koord::platform::map_huge_pages(mapped);
  if (region == nullptr) return;
  std::align(alignment, bytes, region, mapped);
  mi_manage_os_memory(region, bytes, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true, /*numa_node=*/-1);
}
int koord::simulate::run_on_huge_pages(const std::function<int()>& program) {
  offer_huge_pages();
  // The main thread got its memory before main(), and a new one gets it from that region.
  return std::async(program).get();
}
#else
int koord::simulate::run_on_huge_pages(const std::function<int()>& program) { return program(); }
#endif
