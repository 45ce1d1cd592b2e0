"""`simulate` reaches what only Linux has through libkoord/base/platform.hpp."""
import re

from needs import PROJECT

# These are built only for `hook` and `health`.
NODE_FOLDERS = ["libkoord/host", "libkoord/hook", "libkoord/health", "libkoord/rpc", "libkoord/net/cri",
                "tools/hook", "tools/health", "tools/device-plugin"]
LINUX_ONLY = re.compile(
    r"<(linux/\w+|malloc|sys/(epoll|eventfd|inotify|prctl|signalfd|statfs|syscall|sysinfo|timerfd|vfs|xattr))\.h>"
    r"|\b(accept4|close_range|memfd_create|mremap|pipe2|ppoll|renameat2|sched_[gs]etaffinity|sigtimedwait)\("
    r"|\b(MADV_HUGEPAGE|MAP_POPULATE|O_PATH|O_TMPFILE|SOCK_CLOEXEC|SOCK_NONBLOCK|st_[acm]tim)\b"
    r"|/proc/self/exe|\.so\.\d")


def test_only_the_platform_files_name_what_only_linux_has():
    sources = [path.relative_to(PROJECT) for top in ("libkoord", "tools") for path in (PROJECT / top).rglob("*.[ch]pp")]
    shared = [path for path in sources if not any(path.is_relative_to(folder) for folder in NODE_FOLDERS)]
    assert {str(path) for path in shared if LINUX_ONLY.search((PROJECT / path).read_text())} == {
        "libkoord/base/platform.hpp", "libkoord/base/platform_linux.cpp"}
