// Parses the command line.
#pragma once

#include "command.h"

namespace trefoil {

// Fills `common` and the chosen command's arguments, and sets the log level. Returns null after --help or
// --version. Throws InputError.
Command* parse_command_line(int argc, const char* const* argv, CommonOptions& common);

}  // namespace trefoil
