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
    std::map<std::string, std::uint64_t> by_parent;
    std::size_t zombies = 0;
    for (const Process& process : processes.all) {
      if (!process.is_zombie()) continue;
      const Process* parent = processes.find(process.parent);
      if (!filter_.selects(parent != nullptr ? parent->name : "")) continue;
      ++zombies;
      ++by_parent["parent " + (parent != nullptr ? parent->label() : fmt::format("pid {}", process.parent))];
    }
    std::string text = counted(zombies, "zombie");
    if (zombies > 0) text += ": " + name_the_most({by_parent.begin(), by_parent.end()});
    text += processes.caveat();
    Readings readings = {judged(thresholds_, "", zombies, text)};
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
