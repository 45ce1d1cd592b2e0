#include "net/cluster_watch.hpp"

#include <fmt/core.h>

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
constexpr std::chrono::seconds longest_outage(120);

/// Objects of these kinds may come and go between the first list and the last.
bool is_watched(std::string_view kind) {
  return is_one_of(kind, {"Pod", "Node", "Namespace", "PersistentVolumeClaim", "PersistentVolume", "PodGroup"});
}

/// A late one of these would hold its room from the start of a replay.
bool holds_room(std::string_view kind) { return is_one_of(kind, {"ResourceClaim", "Reservation", "VolumeAttachment"}); }

bool may_pass(const Error& error) {
  const auto* refusal = dynamic_cast<const ApiError*>(&error);
  return refusal == nullptr || refusal->status() == 429 || refusal->status() >= 500;
}

struct KindWatch {
  const kube::SnapshotKind& kind;
  std::string api_version;
  ApiClient api;
  /// The changes up to this resourceVersion are known.
  std::string version;
  /// When it last brought news, in seconds since 1970.
  std::optional<std::int64_t> known_until;

  std::string path() const { return KindLister::path_of(kind, api_version); }

  std::string present_version() {
    std::string present = api.get(path() + "?limit=1").root()["metadata"]["resourceVersion"].text();
    if (present.empty()) throw Error::could_not_run(api.url() + " is not a Kubernetes API server");
    return present;
  }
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
    if (watched_.failure) end_at_failure();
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
      watch.version = watch.present_version();
    }
  }

  /// A recording that never began must not replace a file.
  void end_at_failure() {
    for (const KindWatch& watch : watches_) {
      if (!watch.known_until) throw Error(*watched_.failure);
      watched_.end = std::min(watched_.end, *watch.known_until);
    }
  }

  void list(const kube::SnapshotKind& kind, std::int64_t time) {
    lister_.list(kind, [&](const kube::Object& object) { watched_.history.note_object(time, object); });
  }

  /// What is seen at the start is taken to have been there before.
  std::int64_t time_of_change() const { return std::max<std::int64_t>(std::time(nullptr), start_ + 1); }

  void note_change(Change change, const kube::Object& object) {
    const std::scoped_lock lock(mutex_);
    const std::int64_t time = time_of_change();
    watched_.history.note_object(time, object);
    if (change == Change::deleted) watched_.history.note_deletion(time, object);
  }

  /// For when the server has forgotten the watch's version, as it does when it restarts. A new list tells what has
  /// changed since, but for objects that have both come and gone.
  void catch_up(KindWatch& watch) {
    std::string version = watch.present_version();
    std::unique_lock lock(mutex_);
    const std::uint64_t sightings = watched_.history.sightings();
    lock.unlock();
    for (const kube::SnapshotKind* kind : kinds_) {
      if (kind->name == watch.kind.name)
        lister_.list(*kind, [&](const kube::Object& object) { note_change(Change::added_or_modified, object); });
    }
    lock.lock();
    watched_.history.note_gone(time_of_change(), watch.kind.name, sightings);
    watch.version = std::move(version);
    if (watch.kind.name == "Pod") ++watched_.gaps;
  }

  void take_turn(KindWatch& watch) try {
    watch.api.watch(watch.path(), watch.version, watch_turn, [&](Change change, const doc::Field& field) {
      note_change(change, {watch.api_version, watch.kind.name, field});
    });
  } catch (const ApiError& error) {
    if (error.status() == 403) {
      throw ApiError(error.status(), error.message(),
                     fmt::format("get the right to watch them, or go without: --skip {}", watch.kind.resource));
    }
    if (error.status() != 410) throw;
    catch_up(watch);
  }

  void follow(KindWatch& watch, const StopSignals& stop, WatchClock::time_point deadline) {
    WatchClock::time_point last_answer = WatchClock::now();
    for (bool is_over = false; !is_over;) {
      const WatchClock::time_point turn_end = WatchClock::now() + watch_turn;
      try {
        take_turn(watch);
        last_answer = WatchClock::now();
        watch.known_until = std::time(nullptr);
      } catch (const Error& error) {
        // A server that is starting refuses even those who have the right.
        const bool is_refused = !watch.known_until && !may_pass(error);
        if (is_refused || WatchClock::now() >= std::min(deadline, last_answer + longest_outage)) {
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
