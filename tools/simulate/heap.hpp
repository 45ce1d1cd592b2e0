#pragma once

namespace koord::simulate {

/// Gives the allocator 256 MiB that come in huge pages, where the kernel offers them. That saves most of a large
/// run's page faults. It does nothing in a build without mimalloc.
void prefer_huge_pages();

}  // namespace koord::simulate
