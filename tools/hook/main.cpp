#include "hook/commands.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  return cli::run(argc, argv, "koordctl hook", "Koordinator's runtime hooks", [](cli::Command hook) {
    hook::add_change_commands(hook);
    hook::add_look_commands(hook);
    hook::add_exec_command(hook);
    hook.subcommand("serve", "Run the hooks for the container runtime, and repair drift");
  });
}
