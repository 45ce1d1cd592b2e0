#include "simulate/commands.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  using namespace koord::simulate;
  return cli::run(
      argc, argv, "koordctl simulate", "Decide where pods would land, as kube-scheduler does, from files",
      [](cli::Command command) {
        define_place(command);
        define_config(command.subcommand("config", "Check a configuration, and list the plugins that it runs"));
      });
}
