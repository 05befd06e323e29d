#include "communication/watchdog.h"

#include <gtest/gtest.h>

#include "base/pulse.h"

namespace trefoil {
namespace {

TEST(Watchdog, FollowsThePaceAndTightensAfterTheWallTime) {
  EXPECT_EQ(watchdog::limit(0.01, false), 60);
  EXPECT_EQ(watchdog::limit(30, false), 300);
  EXPECT_EQ(watchdog::limit(3000, false), 1800);
  EXPECT_EQ(watchdog::limit(0.01, true), 15);
  EXPECT_EQ(watchdog::limit(3000, true), 300);
}

TEST(Watchdog, BlamesTheRanksThatTheOthersWaitFor) {
  using pulse::Awaited;
  const std::vector<std::string> hosts{"a", "a", "b"};
  const auto in = [](Awaited what) { return std::optional(static_cast<int>(what)); };
  EXPECT_EQ(watchdog::blame({in(Awaited::nothing), std::nullopt, in(Awaited::ranks)}, hosts),
            "rank 1 on a is not answering");
  EXPECT_EQ(watchdog::blame({in(Awaited::files), in(Awaited::device), in(Awaited::files)}, hosts),
            "rank 0 on a, rank 2 on b are stuck in MPI-IO");
  EXPECT_EQ(watchdog::blame(Answers(3, in(Awaited::device)), hosts), "every rank is waiting for the GPU");

  Answers one_left(20);
  one_left[0] = in(Awaited::ranks);
  EXPECT_TRUE(watchdog::blame(one_left, std::vector<std::string>(20, "a"))
                  .ends_with("rank 7 on a, and 12 more are not answering"));
}

}  // namespace
}  // namespace trefoil
