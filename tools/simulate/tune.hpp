#pragma once

#include "common/command.hpp"

namespace koord::simulate {

void define_tune(cli::Command command);

}  // namespace koord::simulate
