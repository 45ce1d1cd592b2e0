#include "hook/commands.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  return cli::run(argc, argv, "koordctl hook",
                  "Set containers' cgroups and CPUs by Koordinator's rules, and explain them", [](cli::Command hook) {
                    hook::add_change_commands(hook);
                    hook::add_look_commands(hook);
                    hook::add_exec_command(hook);
                    hook.subcommand("serve", "Run the hooks for the container runtime, and repair drift");
                    hook.examples({"koordctl hook top --interval 5s", "koordctl hook plan --kube-api"});
                  });
}
