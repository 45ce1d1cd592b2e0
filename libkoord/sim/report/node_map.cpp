#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "sim/report/forms.hpp"

namespace koord::sim {
namespace {

/// Each node carries its share of each resource as `--r0`, `--r1`, ...; a radio button's rule picks one as `--v`.
void write_resource_switch(Output& out, const std::vector<std::string_view>& resources) {
  out.write("<style>");
  for (std::size_t at = 0; at < resources.size(); ++at) {
    out.print(
        "#r{0}:checked ~ * .nodes b {{ --v: var(--r{0}) }}\n"
        "#r{0}:checked ~ * .nodes .no{0} {{ background: var(--line); color: var(--dim) }}\n"
        "#r{0}:checked ~ * .few .no{0}::after {{ content: \"none\" }}\n",
        at);
  }
  out.write("</style>");
  for (std::size_t at = 0; at < resources.size(); ++at) {
    out.print("<input type=radio name=resource id=r{0}{1}><label for=r{0}>{2}</label>", at, at == 0 ? " checked" : "",
              markup_text(resources[at]));
  }
  out.write("<span class=\"key dim\"> empty ");
  for (int share = 0; share <= 100; share += 20) out.print("<b style=\"--v:{}\"></b>", share);
  out.write(" full; point at a node for its figures</span>\n");
}

/// `resources` are those of the switch, in its order, and null where this cluster lacks one.
void write_node_cell(Output& out, NodeId node, const ClusterResult& cluster,
                     const std::vector<const ResourceUse*>& resources, bool is_named) {
  const std::string name = markup_text(cluster.node_name(node));
  const bool is_in_use = cluster.in_use.test(node);
  std::string classes = is_in_use ? "" : "gone", shares, figures;
  for (std::size_t at = 0; is_in_use && at < resources.size(); ++at) {
    const ResourceUse* resource = resources[at];
    const std::int64_t allocatable = resource != nullptr ? resource->allocatable_by_node[node] : 0;
    if (allocatable == 0) {
      classes += fmt::format(" no{}", at);
      continue;
    }
    const std::int64_t requested = resource->requested_by_node[node];
    const double percent = 100 * static_cast<double>(requested) / static_cast<double>(allocatable);
    shares += fmt::format("--r{}:{:.0f};", at, std::min(100.0, percent));
    figures +=
        fmt::format("&#10;{} {} of {}", markup_text(resource->name), kube::amount_text(resource->name, requested),
                    kube::amount_text(resource->name, allocatable));
  }
  out.print("<b class=\"{}\" style=\"{}\" title=\"{}{}\">{}</b>\n", classes, shares, name, figures,
            is_named ? name : "");
}

void write_zones(Output& out, const ClusterResult& cluster, const std::vector<std::string_view>& resource_names) {
  constexpr std::size_t most_named = 60;
  const bool is_small = cluster.nodes.size() <= most_named;
  std::vector<const ResourceUse*> resources;
  for (const std::string_view name : resource_names) {
    const auto found = std::ranges::find(cluster.resources, name, &ResourceUse::name);
    resources.push_back(found != cluster.resources.end() ? &*found : nullptr);
  }
  std::map<std::string_view, std::vector<NodeId>> zones;
  for (const NodeId node : cluster.nodes_by_name)
    zones[cluster.nodes[node]->meta.labels[kube::zone_label]].push_back(node);
  out.write("<div class=zones>");
  for (const auto& [zone, nodes] : zones) {
    out.print("<div><h3>{} <span class=dim>{}</span></h3><div class=\"nodes{}\">\n",
              zone.empty() ? "no zone" : markup_text(zone), counted(nodes.size(), "node"), is_small ? " few" : "");
    for (const NodeId node : nodes) write_node_cell(out, node, cluster, resources, is_small);
    out.write("</div></div>\n");
  }
  out.write("</div>");
}

}  // namespace

void write_node_maps(Output& out, std::span<const NodeMap> maps) {
  if (maps.empty()) return;
  std::vector<std::string_view> resources;
  for (const ResourceUse& resource : maps.back().cluster->resources) resources.push_back(resource.name);
  out.write("<section class=maps><h2>Requested on each node</h2>\n");
  write_resource_switch(out, resources);
  for (const NodeMap& map : maps) {
    if (!map.heading.empty()) out.print("<p class=bold>{}</p>", markup_text(map.heading));
    write_zones(out, *map.cluster, resources);
  }
  out.write("</section>\n");
}

}  // namespace koord::sim
