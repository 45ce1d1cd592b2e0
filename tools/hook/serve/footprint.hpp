#pragma once

/// Keeps what the daemon holds in memory near what it uses.
namespace koord::hook {

/// Call it before starting threads: glibc's arena for each would keep a peak of its own.
void share_one_heap();
/// Otherwise glibc keeps what the largest list or message took for good.
void return_free_heap();
/// Those in use come back from the page cache.
void unmap_read_only_pages();
/// Loading a library maps megabytes of symbol tables and start-up code that are never read again. If any has been
/// loaded since the last call, this unmaps all read-only pages.
void unmap_startup_pages();

}  // namespace koord::hook
