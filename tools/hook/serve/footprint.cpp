#include "hook/serve/footprint.hpp"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <utility>

namespace koord::hook {
namespace {

int unmap_library(dl_phdr_info* library, std::size_t, void*) {
  const std::uintptr_t page = ::sysconf(_SC_PAGESIZE);
  for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    // Only whole pages: one at either end may hold written data too.
    const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t first = (start + page - 1) / page * page, end = (start + segment.p_memsz) / page * page;
    if (first < end) ::madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
  }
  return 0;
}

}  // namespace

#ifdef __GLIBC__
void share_one_heap() { ::mallopt(M_ARENA_MAX, 1); }
void return_free_heap() { ::malloc_trim(0); }
#else
void share_one_heap() {}
void return_free_heap() {}
#endif

void unmap_read_only_pages() { ::dl_iterate_phdr(unmap_library, nullptr); }

void unmap_startup_pages() {
  static int seen_loads = 0;
  const int loads = ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void*) { return static_cast<int>(library->dlpi_adds); }, nullptr);
  if (std::exchange(seen_loads, loads) != loads) unmap_read_only_pages();
}

}  // namespace koord::hook
