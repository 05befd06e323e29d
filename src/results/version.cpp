#include "results/version.h"

#include "build_facts.h"

namespace trefoil {

std::string version() { return "trefoil " TREFOIL_VERSION " (commit " TREFOIL_COMMIT ")"; }

std::string build_description() {
  return version() + "\nback ends: " TREFOIL_BACK_ENDS "\ncompiler: " TREFOIL_COMPILER
                     "\nlibraries: " TREFOIL_LIBRARIES;
}

}  // namespace trefoil
