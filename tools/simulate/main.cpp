#include "simulate/commands.hpp"
#include "simulate/heap.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  using namespace koord::simulate;
  prefer_huge_pages();
  return cli::run(
      argc, argv, "koordctl simulate", "Decide where pods would land, as kube-scheduler does, from files",
      [](cli::Command command) {
        define_place(command);
        define_capacity(command.subcommand("capacity", "Count the pods that still fit, or the nodes that are missing"));
        define_diff(command.subcommand("diff", "Compare two configurations, or two sets of manifests"));
        define_drill(command.subcommand("drill", "Lose each zone or node in turn, and rank the damage"));
        define_config(command.subcommand("config", "Check a configuration, and list the plugins that it runs"));
        // The dispatcher runs it as a binary of its own.
        command.subcommand("snapshot", "Read a live cluster into one file");
      });
}
