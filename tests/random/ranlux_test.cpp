#include "random/ranlux.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "support/data.h"

namespace trefoil {
namespace {

void expect_tmlqcd_numbers(const std::string& name, Ranlux (*make)(int, std::uint32_t), int bits) {
  for (int entry = 0; entry < 4; ++entry) {
    const std::string path = name + "." + std::to_string(entry) + ".";
    Ranlux generator = make(static_cast<int>(test::component_value(path + "level")),
                            static_cast<std::uint32_t>(test::component_value(path + "seed")));
    std::vector<double> run(1000);
    generator.peek(0, 1000, run.data());
    for (const double expected : test::component_list(path + "first")) {
      EXPECT_EQ(std::ldexp(generator.next(), bits), expected) << path;
    }
    for (const int index : {47, 48, 95, 96, 999}) {
      generator.seek(index);
      EXPECT_EQ(generator.next(), run[index]);
      EXPECT_EQ(std::ldexp(run[index], bits), test::component_value(path + "at." + std::to_string(index)));
    }
  }
}

TEST(Ranlux, DoublePrecisionMatchesTmlqcd) { expect_tmlqcd_numbers("ranlxd", Ranlux::ranlxd, 48); }

TEST(Ranlux, SinglePrecisionMatchesTmlqcd) { expect_tmlqcd_numbers("ranlxs", Ranlux::ranlxs, 24); }

TEST(Ranlux, JumpsEqualSubtractingWithBorrow) {
  std::vector<std::int64_t> w(ranlux::long_lag);
  w[0] = 20261225;
  ranlux::Digits x{w[0]};
  std::int64_t borrow = 0;
  for (int n = ranlux::long_lag; n < 500000; ++n) {
    const std::int64_t difference = w[n - ranlux::short_lag] - w[n - ranlux::long_lag] - borrow;
    w.push_back(difference & ranlux::digit_mask);
    borrow = difference < 0 ? 1 : 0;
  }
  for (std::size_t done = 0, steps = 1; done + steps + 24 <= w.size(); ++steps) {
    x = ranlux::multiply(x, ranlux::jump(steps));
    done += steps;
    const ranlux::Digits next = ranlux::upcoming(x);
    ASSERT_TRUE(std::equal(next.begin(), next.end(), &w[done + ranlux::long_lag])) << done;
  }
}

TEST(Ranlux, FarPositionsContinueOneAnother) {
  Ranlux generator = Ranlux::ranlxd(2, 5);
  generator.seek(std::uint64_t{1} << 50);
  std::vector<double> run(500);
  generator.peek(0, 500, run.data());
  for (const double number : run) EXPECT_EQ(generator.next(), number);
}

TEST(Ranlux, RejectsUnknownLevels) {
  EXPECT_THROW(Ranlux::ranlxd(0, 1), InputError);
  EXPECT_THROW(Ranlux::ranlxs(3, 1), InputError);
}

}  // namespace
}  // namespace trefoil
