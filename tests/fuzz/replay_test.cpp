#include <doctest/doctest.h>

#include <filesystem>

#include "host/root.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

void replay(const std::string& name, void (*target)(std::string_view)) {
  for (const auto& entry : std::filesystem::directory_iterator(KOORD_TESTS_DIR "/fuzz/inputs/" + name)) {
    const std::string path = entry.path();
    CAPTURE(path);
    CHECK_NOTHROW(target(host::read_file(path).value()));
  }
}

TEST_CASE("the fuzzers' seeds and past findings pass") {
  replay("cel", cel);
  replay("cpu_list", cpu_list);
  replay("documents", documents);
  replay("frames", frames);
  replay("journal", journal);
  replay("long_lists", long_lists);
  replay("node_files", node_files);
  replay("pod_annotations", pod_annotations);
  replay("proc_files", proc_files);
  replay("quantity", quantity);
  replay("replies", replies);
  replay("selector", selector);
  replay("simulate_files", simulate_files);
  replay("traces", traces);
}

}  // namespace
}  // namespace koord::fuzz
