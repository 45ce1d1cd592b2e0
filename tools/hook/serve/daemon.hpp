#pragma once

#include <memory>

#include "hook/serve/nri_link.hpp"
#include "hook/serve/serve_options.hpp"

namespace koord::hook {

/// Runs until SIGTERM or SIGINT. `launcher` is the link to the runtime that launched us, if one did; the daemon then
/// ends with that link.
void run_daemon(const ServeOptions& options, std::unique_ptr<NriLink> launcher);

}  // namespace koord::hook
