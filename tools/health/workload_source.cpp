#include "health/workload_source.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <mutex>

#include "base/text.hpp"
#include "health/workload_builder.hpp"
#include "kube/read/objects.hpp"

namespace koord::health {
namespace {

bool can_be_read_again(const std::string& path) {
  struct stat status{};
  return path != "-" && !path.starts_with("/dev/std") && ::stat(path.c_str(), &status) == 0 &&
         (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

class WorkloadSource {
 public:
  WorkloadSource(std::vector<std::string> files, net::KubeOptions kube, host::Root root, Duration refresh)
      : files_(std::move(files)),
        kube_(std::move(kube)),
        root_(std::move(root)),
        refresh_(refresh),
        api_(kube_.api_if_asked()),
        kubelet_(kube_.kubelet_if_asked()),
        files_may_change_(std::ranges::all_of(files_, can_be_read_again)),
        from_files_(read_files()) {}

  Workload read() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(used_, true) && files_may_change_) from_files_ = read_files();
    if (api_ && (!from_api_ || Clock::now() - asked_at_ >= refresh_)) ask_api();
    Workload workload = from_api_.value_or(from_files_);
    if (!kubelet_) return workload;

    // All of a kubelet's pods are its own, whatever we take the node's name to be.
    WorkloadBuilder builder(notes_);
    std::string node;
    kubelet_->kubelet_pods([&](const doc::Field& pod) {
      builder.add_pod(pod);
      node = pod["spec"]["nodeName"].text();
    });
    workload.pods = builder.build(node).pods;
    if (!workload.allocatable) workload.allocatable = ask_kubelet_for_allocatable();
    return workload;
  }

 private:
  Workload read_files() {
    WorkloadBuilder builder(notes_);
    if (files_.empty()) return {};
    kube::read_objects(files_, [&](const kube::Object& object) {
      if (object.kind == "Node" && object.group().empty()) builder.add_node(object.field);
      if (object.kind == "Pod" && object.group().empty()) builder.add_pod(object.field);
    });
    const std::vector<std::string> nodes = builder.node_names();
    const std::string node = kube_.node.empty() && nodes.size() == 1 ? nodes.front() : kube_.node_name();
    if (!nodes.empty() && std::ranges::count(nodes, node) == 0) {
      throw Error::bad_input(fmt::format("-f holds {}, but none named \"{}\"", counted(nodes.size(), "Node"), node), {},
                             "name this node with --kube-node");
    }
    return builder.build(node);
  }

  void ask_api() {
    from_api_.reset();
    WorkloadBuilder builder(notes_);
    builder.add_node(api_->get(kube_.node_path() + "?resourceVersion=0").root());
    if (!kubelet_) api_->pods_on_node(kube_.node_name(), [&](const doc::Field& pod) { builder.add_pod(pod); });
    from_api_ = builder.build(kube_.node_name());
    asked_at_ = Clock::now();
  }

  Workload::Amounts ask_kubelet_for_allocatable() {
    try {
      return allocatable_under(kubelet_->get("/configz").root()["kubeletconfig"], root_);
    } catch (const net::ApiError& error) {
      throw Error::could_not_run(error.message(), "only its secure port serves that; or give the Node with -f");
    }
  }

  const std::vector<std::string> files_;
  const net::KubeOptions kube_;
  const host::Root root_;
  const Duration refresh_;
  std::mutex mutex_;
  kube::Notes notes_;
  std::optional<net::ApiClient> api_, kubelet_;
  const bool files_may_change_;
  bool used_ = false;
  Workload from_files_;
  std::optional<Workload> from_api_;
  Deadline asked_at_;
};

}  // namespace

decltype(Environment::read_workload) make_workload_source(const std::vector<std::string>& files,
                                                          const net::KubeOptions& kube, const host::Root& root,
                                                          Duration refresh) {
  if (files.empty() && !kube.asks_for_api() && !kube.asks_for_kubelet()) return {};
  return [source = std::make_shared<WorkloadSource>(files, kube, root, refresh)] { return source->read(); };
}

}  // namespace koord::health
