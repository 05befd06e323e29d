// TREFOIL_TEST_BACKEND=cuda runs the tests on the GPU.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

#include "base/log.h"
#include "communication/ranks.h"
#include "communication/start.h"
#include "device/backend.h"

// LeakSanitizer calls this. A dropped route keeps its buffers, as late messages may still reach them, and
// HDF5 loses some memory on a damaged file.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:try_routes\nleak:libhdf5\n"; }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const trefoil::ranks::World world;
  trefoil::log::set_level(trefoil::log::Level::error);
  const char* backend = std::getenv("TREFOIL_TEST_BACKEND");
  const bool cuda = backend != nullptr && std::string_view(backend) == "cuda";
  trefoil::start_backend(
      {.choice = cuda ? trefoil::BackendChoice::cuda : trefoil::BackendChoice::cpu, .share_gpu = true});
  return RUN_ALL_TESTS();
}
