#include "kube/workload_kinds/kind_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "kube/api/resource_names.hpp"
#include "kube/workload_kinds/row_values.hpp"

namespace koord::kube {
namespace {

void check_row(const doc::Field& row) {
  row.allow_only({"apiVersion", "kind", "scale", "spec", "ref", "notModelledIf", "makes", "budgets"});
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  if (!std::ranges::all_of(row["kind"].string(), is_alphanumeric)) row["kind"].fail("is not the name of a kind");
  row["scale"].string("");
  if (!is_an_add_ons(row["apiVersion"].string())) {
    row["apiVersion"].fail("must be an add-on's, as in example.com/v1");
  }
  row["ref"].allow_only({"kind", "name", "optional"});
  if (row["makes"].type() != doc::Type::array) row["makes"].fail("must be a list", "[] says that it makes no pods");
  for (const doc::Field made : row["makes"].items()) {
    made.allow_only({"kind", "each", "with", "$if", "$unless", "name", "replicas", "selector", "template", "defaults",
                     "claims", "spec"});
    made["kind"].choice({"Deployment", "StatefulSet", "DaemonSet", "Job"});
    if (!made["template"] && !made["defaults"]) made["template"].fail("is missing");
    if (made["each"] && !made["name"]) made["name"].fail("is needed with each");
  }
  for (const doc::Field budget : row["budgets"].items()) {
    budget.allow_only({"$if", "$unless", "name", "replaces", "spec"});
    budget["name"].string();
    if (!budget["spec"]) budget["spec"].fail("is missing");
  }
  check_row_values(row);
}

doc::Field row_among(const doc::Field::Children& rows, std::string_view api_version, std::string_view kind) {
  for (const doc::Field row : rows) {
    if (row["kind"].string() == kind && group_of(row["apiVersion"].string()) == group_of(api_version)) return row;
  }
  return {};
}

/// It would be passed over, and the object's pods with it.
void refuse_row_in_other_case(const doc::Field::Children& rows, std::string_view api_version, std::string_view kind) {
  for (const doc::Field row : rows) {
    if (group_of(row["apiVersion"].string()) != group_of(api_version)) continue;
    if (ascii_lower_case(row["kind"].string()) == ascii_lower_case(kind))
      row["kind"].fail(fmt::format("differs only in its letter case from {}, which the input has", kind));
  }
}

}  // namespace

bool is_an_add_ons(std::string_view api_version) {
  const std::string_view group = group_of(api_version);
  // Add-ons have groups under k8s.io too, such as sparkoperator.k8s.io.
  return group.find('.') != std::string_view::npos &&
         !is_one_of(group, {"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
                            "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
                            "flowcontrol.apiserver.k8s.io", "metrics.k8s.io", "networking.k8s.io", "node.k8s.io",
                            "rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io"});
}

doc::Document read_workload_kinds(const std::string& file) {
  doc::Document document = doc::read_file(file);
  const doc::Field root = document.root();
  root.allow_only({"apiVersion", "kind", "kinds"});
  root["apiVersion"].choice({doc::api_version}, 0);
  root["kind"].choice({"WorkloadKinds"}, 0);
  if (root["kinds"].items().empty()) root["kinds"].fail("must list at least one kind");
  for (const doc::Field row : root["kinds"].items()) check_row(row);
  return document;
}

doc::Field::Children shipped_workload_kinds() {
  static const doc::Document document = doc::parse(shipped_kinds_text(), "the table of workload kinds");
  return document.root()["kinds"].items();
}

doc::Field find_workload_kind(std::string_view api_version, std::string_view kind,
                              std::span<const doc::Document> own_files) {
  for (std::size_t later = own_files.size(); later > 0; --later) {
    const doc::Field::Children rows = own_files[later - 1].root()["kinds"].items();
    if (const doc::Field row = row_among(rows, api_version, kind)) return row;
    refuse_row_in_other_case(rows, api_version, kind);
  }
  return row_among(shipped_workload_kinds(), api_version, kind);
}

}  // namespace koord::kube
