#include "base/text.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

Readings run(Sweep& sweep, const Settings& settings) {
  const Processes& processes = sweep.processes();
  std::map<std::string, std::uint64_t> by_parent;
  std::size_t zombies = 0;
  for (const Process& process : processes.all) {
    if (!process.is_zombie()) continue;
    const Process* parent = processes.find(process.parent);
    if (!settings.selects(parent != nullptr ? parent->name : "")) continue;
    ++zombies;
    ++by_parent["parent " + (parent != nullptr ? parent->label() : fmt::format("pid {}", process.parent))];
  }
  std::string text = counted(zombies, "zombie");
  if (zombies > 0) text += ": " + name_the_most({by_parent.begin(), by_parent.end()});
  return {settings.judge("", static_cast<double>(zombies), text.append(processes.caveat()))};
}

}  // namespace

extern const Check z_process_num_check = {.name = "zProcessNum",
                                          .summary = "Zombie processes",
                                          .unit = Unit::count,
                                          .limits = {50, 500},
                                          .keys = limit_and_filter_keys,
                                          .run = run};

}  // namespace koord::health
