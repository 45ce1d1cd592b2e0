#pragma once

namespace koord::simulate {

/// Has the first 256 MiB of the heap come in huge pages, where the kernel offers them. That saves
/// most of a run's page faults. It does nothing in a build without mimalloc.
void prefer_huge_pages();

}  // namespace koord::simulate
