#include "simulate/heap.hpp"

#ifdef KOORD_MIMALLOC
#include <mimalloc.h>
#include <sys/mman.h>

#include <memory>

// mimalloc's own option for this would first take pages from the machine's reserved pool, which belongs to pods.
void koord::simulate::prefer_huge_pages() {
  // The main thread got its first segment before main().
  constexpr std::uintptr_t segment = 32 << 20;
  const auto probe = std::make_unique<char>();
  ::madvise(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(probe.get()) / segment * segment), segment,
            MADV_HUGEPAGE);

  // mimalloc 2.0 takes for granted that the region is aligned as its segments are.
  constexpr std::size_t bytes = 256 << 20, alignment = 64 << 20;
  std::size_t mapped = bytes + alignment;
  void* region = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED) return;
  std::align(alignment, bytes, region, mapped);
  ::madvise(region, bytes, MADV_HUGEPAGE);
  mi_manage_os_memory(region, bytes, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true, /*numa_node=*/-1);
}
#else
void koord::simulate::prefer_huge_pages() {}
#endif
