#include "net/cluster_watch.hpp"

#include <algorithm>
#include <ctime>
#include <list>
#include <mutex>
#include <thread>

#include "base/stop_signals.hpp"
#include "base/text.hpp"

namespace koord::net {
namespace {

using WatchClock = std::chrono::steady_clock;

/// Each request of a watch lasts this long, so this is how exact the time of a change is.
constexpr std::chrono::seconds watch_turn(1);
/// A watch goes on from where it was if the server is back within this time.
constexpr std::chrono::seconds longest_outage(30);

/// Objects of these kinds may come and go between the first list and the last.
bool is_watched(std::string_view kind) {
  return is_one_of(kind, {"Pod", "Node", "Namespace", "PersistentVolumeClaim", "PersistentVolume", "PodGroup"});
}

/// A late one of these would hold its room from the start of a replay.
bool holds_room(std::string_view kind) { return is_one_of(kind, {"ResourceClaim", "Reservation", "VolumeAttachment"}); }

struct KindWatch {
  const kube::SnapshotKind& kind;
  std::string api_version;
  ApiClient api;
  /// The changes up to this resourceVersion are known.
  std::string version;

  std::string path() const { return KindLister::path_of(kind, api_version); }
};

class ClusterWatch {
 public:
  ClusterWatch(const SnapshotOptions& options, KindLister& lister, const std::vector<std::string>& skipped)
      : options_(options), lister_(lister) {
    for (const kube::SnapshotKind& kind : kube::listed_snapshot_kinds()) {
      if (kube::is_recorded(kind.name) && std::ranges::count(skipped, kind.resource) == 0) kinds_.push_back(&kind);
    }
  }

  WatchedCluster run() {
    begin_watches();
    for (const kube::SnapshotKind* kind : kinds_) list(*kind, watched_.start);
    follow_changes();
    watched_.end = std::time(nullptr);
    try {
      for (const kube::SnapshotKind* kind : kinds_) {
        if (!watched_.failure && !is_watched(kind->name) && !holds_room(kind->name)) list(*kind, watched_.end);
      }
    } catch (const Error& error) {
      watched_.failure = error;
    }
    return std::move(watched_);
  }

 private:
  /// They begin before the lists, so no change is missed. One that a list shows too does no harm.
  void begin_watches() {
    for (const kube::SnapshotKind* kind : kinds_) {
      const bool is_repeat = !watches_.empty() && watches_.back().kind.name == kind->name;
      if (is_repeat || !is_watched(kind->name)) continue;
      const std::optional<std::string> api_version = lister_.served_version(*kind);
      if (!api_version) continue;
      KindWatch& watch = watches_.emplace_back(KindWatch{*kind, *api_version, options_.kube.api()});
      watch.version = watch.api.get(watch.path() + "?limit=1").root()["metadata"]["resourceVersion"].text();
      if (watch.version.empty()) throw Error::could_not_run(watch.api.url() + " is not a Kubernetes API server");
    }
  }

  void list(const kube::SnapshotKind& kind, std::int64_t time) {
    lister_.list(kind, [&](const kube::Object& object) { watched_.history.note_object(time, object); });
  }

  void take_turn(KindWatch& watch) {
    watch.api.watch(watch.path(), watch.version, watch_turn, [&](Change change, const doc::Field& field) {
      const kube::Object object{watch.api_version, watch.kind.name, field};
      const std::scoped_lock lock(mutex_);
      // What is seen at the start is taken to have been there before.
      const std::int64_t time = std::max<std::int64_t>(std::time(nullptr), watched_.start + 1);
      watched_.history.note_object(time, object);
      if (change == Change::deleted) watched_.history.note_deletion(time, object);
    });
  }

  void follow(KindWatch& watch, const StopSignals& stop, WatchClock::time_point deadline) {
    WatchClock::time_point last_answer = WatchClock::now();
    for (bool is_over = false; !is_over;) {
      const WatchClock::time_point turn_end = WatchClock::now() + watch_turn;
      try {
        take_turn(watch);
        last_answer = WatchClock::now();
      } catch (const Error& error) {
        const auto* refusal = dynamic_cast<const ApiError*>(&error);
        const bool may_pass = refusal == nullptr || refusal->status() == 429 || refusal->status() >= 500;
        if (!may_pass || WatchClock::now() >= std::min(deadline, last_answer + longest_outage)) {
          const std::scoped_lock lock(mutex_);
          if (!watched_.failure) watched_.failure = error;
          StopSignals::request_stop();
          return;
        }
      }
      // A server that answers at once is not asked any more often for it.
      is_over = stop.wait_until(turn_end) || last_answer >= deadline;
    }
  }

  void follow_changes() {
    const StopSignals stop(StopSignals::Hangup::stops);
    const WatchClock::time_point deadline = WatchClock::now() + options_.watch;
    std::vector<std::jthread> threads;
    for (KindWatch& watch : watches_) threads.emplace_back([&] { follow(watch, stop, deadline); });
  }

  const SnapshotOptions& options_;
  KindLister& lister_;
  std::vector<const kube::SnapshotKind*> kinds_;
  std::list<KindWatch> watches_;
  std::mutex mutex_;
  const std::int64_t start_ = std::time(nullptr);
  WatchedCluster watched_{kube::History(start_, options_.annotation_prefixes), start_, start_};
};

}  // namespace

WatchedCluster watch_cluster(const SnapshotOptions& options, KindLister& lister,
                             const std::vector<std::string>& skipped) {
  return ClusterWatch(options, lister, skipped).run();
}

}  // namespace koord::net
