#include <gtest/gtest.h>

#include "platform/log.h"
#include "platform/ranks.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const trefoil::ranks::World world;
  trefoil::log::set_level(trefoil::log::Level::error);
  return RUN_ALL_TESTS();
}
