#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cpu_set.hpp"
#include "hook/note.hpp"
#include "host/kernel_features.hpp"

namespace koord::hook {

template <typename T>
struct Wish {
  T value;
  std::string_view gate;
  std::string reason;
};

struct Variable {
  std::string name;
  std::string value;
};

/// A host path, bound into the container.
struct Mount {
  std::string source;
  std::string destination;
  bool is_made_afresh = false;  // an empty directory that anyone may write
};

struct SwitchState {
  host::Switch which;
  bool on;
};

struct TerwayFile {
  std::string_view name;
  std::optional<std::string> content;  // nothing: no such file
};
constexpr std::string_view terway_global_file = "global_bps_config", terway_pod_file = "pod.json";

/// What the gates want for one context. Numbers are in cgroup v1's units.
struct Wishes {
  std::optional<Wish<std::int64_t>> shares, quota, memory, bvt, idle;
  /// The empty set asks for the parent's CPUs, which only the runtime proxy can pass on.
  std::optional<Wish<CpuSet>> cpus;
  /// The group whose cookie the tasks share, or nothing for no cookie.
  std::optional<Wish<std::optional<std::string>>> cookie;
  std::vector<Wish<Variable>> environment;
  std::vector<Mount> mounts;
  std::vector<Wish<SwitchState>> switches;
  std::vector<Wish<TerwayFile>> files;
  std::vector<Note> notes;
  std::string_view gate;  // the one that is running

  template <typename T>
  void set(std::optional<Wish<T>>& wish, std::type_identity_t<T> value, std::string reason) {
    wish = Wish<T>{std::move(value), gate, std::move(reason)};
  }
  template <typename T>
  void add(std::vector<Wish<T>>& list, std::type_identity_t<T> value, std::string reason) {
    list.push_back({std::move(value), gate, std::move(reason)});
  }
  void note(Note::Kind kind, std::string message) {
    notes.push_back({kind, "", std::string(gate), std::move(message)});
  }

  bool concerns_cgroup() const { return shares || quota || memory || bvt || idle || cpus || cookie; }
};

}  // namespace koord::hook
