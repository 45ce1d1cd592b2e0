#include "health/sources/allocation_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "base/file_stamp.hpp"
#include "base/text.hpp"
#include "health/sources/allocation_builder.hpp"
#include "health/sources/back_off.hpp"
#include "kube/read/objects.hpp"

namespace koord::health {
namespace {

bool can_be_read_again(const std::string& path) {
  const FileStamp::Kind kind = FileStamp::of(path).kind;
  return !path.starts_with("/dev/std") && (kind == FileStamp::Kind::file || kind == FileStamp::Kind::directory);
}

/// The kubelet's pkg/kubelet/server/auth.go says who may read /configz.
std::string configz_hint(int http_status) {
  if (http_status == 403) return "a role must grant get on nodes/configz or nodes/proxy; or give the Node with -f";
  if (http_status == 401) return "the kubelet does not take these credentials; or give the Node with -f";
  return "only the kubelet's secure port serves that; or give the Node with -f";
}

/// A daemon often starts before its Node is Ready, and must not go on saying so for minutes.
constexpr Duration refresh_while_not_ready = std::chrono::seconds(20);

bool is_not_ready(const Allocation& allocation) {
  return std::ranges::any_of(allocation.conditions, [](const Allocation::Condition& condition) {
    return condition.type == "Ready" && condition.status != "True";
  });
}

class AllocationSource {
 public:
  AllocationSource(std::vector<std::string> files, net::KubeAccess kube, host::Root root, Duration refresh)
      : files_(std::move(files)),
        kube_(std::move(kube)),
        root_(std::move(root)),
        refresh_(refresh),
        api_(kube_.api_if_asked()),
        kubelet_(kube_.kubelet_if_asked()),
        files_may_change_(std::ranges::all_of(files_, can_be_read_again)),
        back_off_(refresh) {
    // How a pod was scheduled does not change what it requests.
    notes_.accept("workload-scheduling");
    from_files_ = read_files();
    log_new_warnings();
  }

  Allocation read() {
    const std::scoped_lock lock(mutex_);
    if (was_read_ && files_may_change_) from_files_ = read_files();
    was_read_ = true;
    Allocation allocation = api_ ? recent_answer_of_api() : from_files_;
    if (kubelet_) {
      allocation.pods = ask_kubelet_for_pods();
      if (!allocation.allocatable) allocation.allocatable = ask_kubelet_for_allocatable();
    }
    log_new_warnings();
    return allocation;
  }

 private:
  Allocation read_files() {
    if (files_.empty()) return {};
    AllocationBuilder builder(notes_);
    const kube::Coverage coverage = kube::read_objects(files_, [&](const kube::Object& object) {
      if (object.is_core("Node")) builder.add_node(object.field);
      if (object.is_core("Pod")) builder.add_pod(object.field);
    });
    for (const kube::Coverage::Skipped& skipped : coverage.missing()) {
      if (skipped.resource != "pods" || api_ || kubelet_) continue;
      throw Error::bad_input("this snapshot was taken without pods, so their requests cannot be counted", skipped.place,
                             "take one with them");
    }
    const std::vector<std::string> nodes = builder.node_names();
    const std::string node = kube_.node.empty() && nodes.size() == 1 ? nodes.front() : kube_.node_name();
    if (!nodes.empty() && std::ranges::count(nodes, node) == 0) {
      throw Error::bad_input(fmt::format("-f holds {}, but none named \"{}\"", counted(nodes.size(), "Node"), node), {},
                             "name this node with --kube-node");
    }
    return builder.build(node);
  }

  Allocation recent_answer_of_api() {
    const bool is_all_due = !from_api_ || Clock::now() - asked_at_ >= refresh_;
    if (!is_all_due && !(is_not_ready(*from_api_) && Clock::now() - node_asked_at_ >= refresh_while_not_ready)) {
      return *from_api_;
    }
    if (back_off_.is_waiting()) std::rethrow_exception(api_failure_);
    try {
      if (is_all_due) {
        from_api_ = ask_api(!kubelet_);
      } else {
        from_api_->conditions = ask_api(false).conditions;
      }
    } catch (const Error&) {
      api_failure_ = std::current_exception();
      back_off_.note_failure();
      throw;
    }
    back_off_.note_success();
    node_asked_at_ = Clock::now();
    if (is_all_due) asked_at_ = node_asked_at_;
    return *from_api_;
  }

  Allocation ask_api(bool with_pods) {
    AllocationBuilder builder(notes_);
    builder.add_node(api_->get(kube_.node_path() + "?resourceVersion=0").root());
    if (with_pods) api_->pods_on_node(kube_.node_name(), [&](const doc::Field& pod) { builder.add_pod(pod); });
    return builder.build(kube_.node_name());
  }

  std::vector<Allocation::Pod> ask_kubelet_for_pods() {
    AllocationBuilder builder(notes_);
    // All of a kubelet's pods are its own, whatever we take the node's name to be.
    std::string node;
    kubelet_->kubelet_pods([&](const doc::Field& pod) {
      builder.add_pod(pod);
      node = pod["spec"]["nodeName"].text();
    });
    return builder.build(node).pods;
  }

  Allocation::Amounts ask_kubelet_for_allocatable() {
    try {
      return allocatable_under(kubelet_->get("/configz").root()["kubeletconfig"], root_);
    } catch (const net::ApiError& error) {
      throw Error::could_not_run(error.message(), configz_hint(error.status()));
    }
  }

  void log_new_warnings() {
    kube::Notes unlogged;
    for (; logged_notes_ < notes_.all().size(); ++logged_notes_) {
      const kube::Note& note = notes_.all()[logged_notes_];
      if (note.kind == kube::Note::Kind::warning) unlogged.warn(note.code, note.text);
    }
    kube::log_warnings(unlogged);
  }

  const std::vector<std::string> files_;
  const net::KubeAccess kube_;
  const host::Root root_;
  const Duration refresh_;
  std::optional<net::ApiClient> api_;
  std::optional<net::ApiClient> kubelet_;
  const bool files_may_change_;

  std::mutex mutex_;  // guards what follows
  kube::Notes notes_;
  std::size_t logged_notes_ = 0;
  bool was_read_ = false;
  Allocation from_files_;
  std::optional<Allocation> from_api_;
  Deadline asked_at_;
  Deadline node_asked_at_;
  BackOff back_off_;
  std::exception_ptr api_failure_;
};

}  // namespace

std::function<Allocation()> make_allocation_source(const std::vector<std::string>& files, const net::KubeAccess& kube,
                                                   const host::Root& root, Duration refresh) {
  if (files.empty() && !kube.asks_for_api() && !kube.asks_for_kubelet()) return {};
  return [source = std::make_shared<AllocationSource>(files, kube, root, refresh)] { return source->read(); };
}

}  // namespace koord::health
