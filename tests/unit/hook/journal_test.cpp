#include "hook/apply/journal.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

namespace koord::hook {
namespace {

JournalEntry only_entry(std::string_view version, std::string_view members) {
  const std::string text =
      fmt::format(R"({{"apiVersion": "{}", "kind": "HookJournal", "entries": [{{{}}}]}})", version, members);
  return parse_journal(text, "journal").begin()->second;
}

TEST_CASE("a journal reads back as written, and a damaged one is refused or still names only our files") {
  const Journal journal = {
      {{Location::Kind::cgroup_file, "kubepods/poda", "cpu.max"},
       {"max 100000\n", {"5000", "6000"}, {"pod a/b", "a/b"}, "G"}},
      {{Location::Kind::terway_file, "", "pod.json"}, {std::nullopt, {"{}"}, {"node"}, "TerwayQoS"}}};
  const std::string text = journal_text(journal);
  CHECK(journal_text(parse_journal(text, "journal")) == text);

  std::mt19937 random(1);
  int refused = 0;
  for (int turn = 0; turn < 2000; ++turn) {
    std::string damaged = text;
    damaged[random() % text.size()] = "/.\"\\{}[],x\n"[random() % 11];
    try {
      for (const auto& [where, entry] : parse_journal(damaged, "journal")) {
        CHECK((where.file == "pod.json" || (where.file == "cpu.max" && host::is_safe_path(where.cgroup))));
      }
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

TEST_CASE("only the journal's first version takes the pod from the subject") {
  const auto pod_of = [](std::string_view version, std::string_view subject) {
    constexpr char file[] = R"("type": "cgroup", "cgroup": "k", "file": "cpu.max", "before": "max")";
    return only_entry(version, fmt::format(R"({}, "subject": "{}")", file, subject)).subject.pod;
  };
  CHECK(pod_of("koordctl/v1", "pod shop/web") == "shop/web");
  CHECK(pod_of("koordctl/v1", "pod shop/web, sandbox") == "shop/web");
  CHECK(pod_of("koordctl/v1", "pod shop/web, container app") == "shop/web");
  CHECK(pod_of("koordctl/v1", "all pods") == "");
  CHECK(pod_of("koordctl/v1", "host application pod shop/web") == "");
  CHECK(pod_of("koordctl/v2", "pod shop/web") == "");
}

TEST_CASE("a journal names no directory but a container's cache") {
  const auto parse = [](std::string_view path, std::string_view before) {
    return only_entry("koordctl/v2",
                      fmt::format(R"("type": "directory", "cgroup": "k", "file": "{}", "before": {})", path, before));
  };
  CHECK(parse("/usr/local/vgpu/containers/u_c", "null").before == std::nullopt);
  CHECK(parse("/containers/u_c", R"("0755")").before == "0755");
  for (const char* path : {"/", "/etc", "/x/containers", "/x/containers/", "/x/containers/..", "x/containers/c", ""}) {
    CHECK_THROWS_AS(parse(path, "null"), Error);
  }
  CHECK_THROWS_AS(parse("/containers/u_c", R"("rwx")"), Error);
}

}  // namespace
}  // namespace koord::hook
