// Follows pkg/scheduler/framework/plugins/imagelocality/image_locality.go.
#include <cmath>
#include <unordered_map>
#include "kube/release/behaviour.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/kernels.hpp"

namespace koord::sim {
namespace {

/// The nodes that hold each image.
struct ImageIndex {
  struct Image {
    std::int64_t bytes = 0;  // as the first node by name reports it
    NodeGroup holders;
  };

  explicit ImageIndex(const Catalog& catalog) {
    for (const NodeId node : catalog.nodes_by_name()) {
      for (const kube::Node::Image& image : catalog.node(node).images) {
        NodeGroup& holders = by_name.try_emplace(image.name, Image{image.bytes}).first->second.holders;
        if (holders.nodes().empty() || holders.nodes().back() != node) holders.add(node, catalog.node_count());
      }
    }
  }

  const Image* find(const std::string& name) const {
    const std::size_t colon = name.rfind(':'), slash = name.rfind('/');
    const bool has_tag = colon != std::string::npos && (slash == std::string::npos || colon > slash);
    const auto found = by_name.find(has_tag ? name : name + ":latest");
    return found != by_name.end() ? &found->second : nullptr;
  }

  std::unordered_map<std::string_view, Image> by_name;
};

class ImageLocality : public Plugin {
 public:
  explicit ImageLocality(Handle& handle)
      : cluster_(handle.cluster()), images_(handle.catalog().derived<ImageIndex>()), by_class_(handle.catalog()) {}

  /// floor(100 * (bytes - least) / (most - least)), where `bytes` is the sum over the pod's images that the node holds,
  /// kept within `least`, which is 23 MiB, and `most`, which is 1000 MiB for each container.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (images_.by_name.empty() || attempt.has_bare_nodes) return {};
    const kube::PodSpec& spec = attempt.spec();
    const Held& held = by_class_.get(attempt.pod_class, [&] { return held_images(spec); }, cluster_.node_changes());
    for (const auto& [holders, bytes] : held) scores.add_to(sample, *holders, bytes);
    if (scores.uniform()) return {};
    constexpr double mebibyte = 1 << 20, least = 23 * mebibyte;
    std::size_t containers = spec.containers.size() + spec.init_containers.size();
    if (release().has(kube::Behaviour::image_volumes_raise_ceiling)) containers += spec.volume_images.size();
    const double most = 1000 * mebibyte * static_cast<double>(containers);
    double* values = scores.edit(sample);
    sample.for_each([&](NodeId node) { values[node] = std::clamp(values[node], least, most); });
    scores.rescale(sample, {.origin = least, .factor = max_score, .divisor = most - least});
    return {};
  }

 private:
  using Held = std::vector<std::pair<const NodeGroup*, double>>;

  /// An image counts as floor(size * holders / nodes), so that pods do not all flock to the few nodes that hold it.
  Held held_images(const kube::PodSpec& spec) const {
    Held held;
    const auto add_if_held = [&](const std::string& name) {
      const ImageIndex::Image* image = images_.find(name);
      if (image == nullptr) return;
      const double spread = static_cast<double>(count_present(image->holders)) / cluster_.node_count();
      held.emplace_back(&image->holders, std::trunc(static_cast<double>(image->bytes) * spread));
    };
    kube::for_each_container(spec, [&](const kube::Container& container) { add_if_held(container.image); });
    if (release().has(kube::Behaviour::image_volumes_scored)) std::ranges::for_each(spec.volume_images, add_if_held);
    return held;
  }

  std::int64_t count_present(const NodeGroup& nodes) const {
    if (nodes.as_set() == nullptr) {
      return std::ranges::count_if(nodes.nodes(), [&](NodeId id) { return cluster_.nodes().test(id); });
    }
    NodeSet present = *nodes.as_set();
    present &= cluster_.nodes();
    return present.count();
  }

  const kube::Release& release() const { return cluster_.catalog().release(); }

  const Cluster& cluster_;
  const ImageIndex& images_;
  PerClass<Held> by_class_;
};

}  // namespace

PluginKind image_locality_plugin() { return {"ImageLocality", {Point::score}, without_args<ImageLocality>}; }

}  // namespace koord::sim
