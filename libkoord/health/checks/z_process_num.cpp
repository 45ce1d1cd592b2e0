// Source: the state in /proc/PID/stat (fs/proc/array.c).

#include "base/text.hpp"
#include "health/checks/selection.hpp"

namespace koord::health {
namespace {

class Zombies final : public Check {
 public:
  explicit Zombies(CheckOptions& options) : thresholds_(options.take_thresholds()), filter_(options.take_filter()) {}

  Readings run(NodeView& node) const override {
    const Processes& processes = node.processes();
    CountsByProcess by_parent;
    std::size_t zombies = 0;
    for (const Process& process : processes.all) {
      if (!process.is_zombie()) continue;
      const Process* parent = processes.find(process.parent);
      if (!filter_.selects(parent != nullptr ? parent->name : "")) continue;
      ++zombies;
      if (parent != nullptr) ++by_parent[parent];
    }
    std::string text = counted(zombies, "zombie");
    const bool is_finding = is_problem(thresholds_.status_of(zombies));
    if (!by_parent.empty()) text += ": " + name_top_processes(node, by_parent, is_finding, "parent ");
    text += processes.caveat();
    Readings readings = {judged(thresholds_, "", zombies, text)};
    if (readings[0].status == Status::critical) {
      // A pod's zombies only take up pids, which processNum watches.
      for (const auto& [pod, count] : sum_by_pod(node, by_parent)) zombies -= count;
      readings[0].status = worse_of(Status::warning, thresholds_.status_of(zombies));
    }
    report_missing_processes(node, filter_, readings);
    return readings;
  }

 private:
  Thresholds thresholds_;
  Filter filter_;
};

}  // namespace

extern const CheckKind z_process_num_check = {
    .name = "zProcessNum",
    .summary = "Zombie processes",
    .unit = Unit::count,
    .default_thresholds = {.warning = 50, .critical = 500},
    .make = make_check<Zombies>,
};

}  // namespace koord::health
