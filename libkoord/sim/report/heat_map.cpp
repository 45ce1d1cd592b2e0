#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/report/html.hpp"
#include "sim/report/tally.hpp"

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

void write_node_cell(Output& out, NodeId node, const Cluster& cluster, const std::vector<std::string_view>& resources,
                     bool is_named) {
  const Catalog& catalog = cluster.catalog();
  const std::string name = markup_text(catalog.node_name(node));
  std::string classes = cluster.nodes().test(node) ? "" : "gone", shares, figures;
  for (std::size_t at = 0; at < resources.size() && cluster.nodes().test(node); ++at) {
    const std::optional<ResourceId> id = catalog.find_resource(resources[at]);
    const std::int64_t whole = id ? catalog.allocatable(*id).amount[node] : 0;
    if (whole == 0) {
      classes += fmt::format(" no{}", at);
      continue;
    }
    const Usage& usage = cluster.usage(*id);
    shares +=
        fmt::format("--r{}:{:.0f};", at, std::min(100.0, 100 * usage.real_used[node] / static_cast<double>(whole)));
    figures += fmt::format("&#10;{} {} of {}", markup_text(resources[at]),
                           kube::amount_text(resources[at], whole - usage.free[node]),
                           kube::amount_text(resources[at], whole));
  }
  out.print("<b class=\"{}\" style=\"{}\" title=\"{}{}\">{}</b>\n", classes, shares, name, figures,
            is_named ? name : "");
}

void write_zones(Output& out, const Cluster& cluster, const std::vector<std::string_view>& resources) {
  const Catalog& catalog = cluster.catalog();
  constexpr std::uint32_t most_named = 60;
  const bool is_small = catalog.node_count() <= most_named;
  std::map<std::string_view, std::vector<NodeId>> zones;
  for (const NodeId node : catalog.nodes_by_name())
    zones[catalog.node(node).meta.labels[kube::zone_label]].push_back(node);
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

void write_heat_maps(Output& out, std::span<const Picture> pictures) {
  if (pictures.empty()) return;
  std::vector<std::string_view> resources;
  for (const Utilisation& resource : utilisation_of(pictures.back().run->cluster())) resources.push_back(resource.name);
  out.write("<section class=maps><h2>Requested on each node</h2>\n");
  write_resource_switch(out, resources);
  for (const Picture& picture : pictures) {
    if (!picture.heading.empty()) out.print("<p class=bold>{}</p>", markup_text(picture.heading));
    write_zones(out, picture.run->cluster(), resources);
  }
  out.write("</section>\n");
}

}  // namespace koord::sim
