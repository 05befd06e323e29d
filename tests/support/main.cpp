// TREFOIL_TEST_BACKEND=cuda runs the tests on the GPU.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

#include "platform/backend.h"
#include "platform/log.h"
#include "platform/ranks.h"

int main(int argc, char** argv) {
  using namespace trefoil;
  testing::InitGoogleTest(&argc, argv);
  const ranks::World world;
  log::set_level(log::Level::error);
  const char* backend = std::getenv("TREFOIL_TEST_BACKEND");
  const bool cuda = backend != nullptr && std::string_view(backend) == "cuda";
  start_backend({.choice = cuda ? BackendChoice::cuda : BackendChoice::cpu, .share_gpu = true});
  return RUN_ALL_TESTS();
}
