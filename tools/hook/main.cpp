#include <string_view>

#include "base/log.hpp"
#include "hook/commands.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  // The dispatcher runs koordctl-hook-serve if the build has it, so only a build without it gets here.
  if (argc > 1 && std::string_view(argv[1]) == "serve") {
    log::error("this build has no hook serve: it was made without gRPC and protobuf (meson's -Dgrpc)");
    return static_cast<int>(ExitCode::could_not_run);
  }
  return cli::run(argc, argv, "koordctl hook", "Koordinator's runtime hooks", [](cli::Command hook) {
    hook::add_change_commands(hook);
    hook::add_look_commands(hook);
    hook::add_exec_command(hook);
    hook.subcommand("serve", "Run the hooks for the container runtime, and repair drift");
  });
}
