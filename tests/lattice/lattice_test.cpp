#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/errors.h"
#include "device/exact_sum.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "reference/transfer.h"

namespace trefoil {
namespace {

double exact_total(const std::vector<double>& terms) {
  std::array<std::int64_t, exact::words_per_sum> words{};
  for (const double term : terms) exact::add(words.data(), term);
  return exact::total(words.data());
}

TEST(ExactSum, DoesNotDependOnTheOrder) {
  std::mt19937_64 engine(1);
  std::vector<double> terms(1000);
  for (double& term : terms)
    term = std::ldexp(std::normal_distribution()(engine), static_cast<int>(engine() % 80) - 40);
  const double total = exact_total(terms);
  EXPECT_NEAR(total / static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1, 1e-15);
  std::shuffle(terms.begin(), terms.end(), engine);
  EXPECT_EQ(exact_total(terms), total);
}

TEST(ExactSum, SpansAllDoubles) {
  EXPECT_EQ(exact_total({1e308, 5e-324, -1e308}), 5e-324);
  EXPECT_EQ(exact_total({1.7e308}), 1.7e308);
  EXPECT_TRUE(std::isnan(exact_total({1, INFINITY, -INFINITY})));
  EXPECT_TRUE(std::isnan(exact_total({1, NAN})));
}

TEST(Divisor, MatchesIntegerDivision) {
  for (const int value : {1, 2, 3, 7, 12, 96, 191, 65537}) {
    for (const int number : {0, 1, value - 1, value, 12345678, 2147483646, 2147483647}) {
      int quotient = number;
      EXPECT_EQ(Divisor(value).split(quotient), number % value);
      EXPECT_EQ(quotient, number / value);
    }
  }
}

TEST(FixedPoint, RoundsBothHalvesToNearest) {
  std::mt19937 engine(2);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (int i = 0; i < 10000; ++i) {
    const Complex<float> value = i < 4 ? Complex<float>{i % 2 == 0 ? 1.0F : -1.0F, i < 2 ? 1.0F : -1.0F}
                                       : Complex<float>{uniform(engine), uniform(engine)};
    const Complex<float> back = unpack(pack(value, 1));
    EXPECT_NEAR(back.re / fixed_point_range, value.re, 1.55e-5);
    EXPECT_NEAR(back.im / fixed_point_range, value.im, 1.55e-5);
  }
}

TEST(Lattice, RefusesABlockWhoseIndicesWouldOverflow) {
  EXPECT_THROW(Lattice(Partition{{96, 96, 96, 192}}), InputError);
}

TEST(Spinor, SumsOverAWideRangeOfSizes) {
  const Extents size{4, 6, 2, 4};
  const Lattice lattice(reference::partition_for_ranks(size));
  auto a = reference::keep_parity(reference::random_quarks(size, 2, 3), size, true);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] *= std::pow(10.0, -static_cast<double>(i / 12 % 300));
  const auto b = reference::random_quarks(size, 2, 4);
  const auto got =
      dot(reference::to_device(lattice, a, Parity::odd), reference::to_device(lattice, b, Parity::odd));
  EXPECT_LT(std::abs(got / reference::dot(a, b) - 1.0), 1e-14);
}

TEST(Spinor, PeakNormIsThatOfTheLargestSiteOnAnyRank) {
  const Extents size{4, 6, 2, 4};
  const Lattice lattice(reference::partition_for_ranks(size));
  auto field = reference::random_quarks(size, 2, 3);
  const auto last_odd_site = std::span(field).last(24).first(12);
  ASSERT_TRUE(reference::is_odd(static_cast<int>(volume(size)) - 2, size));
  std::ranges::fill(last_odd_site, reference::Complex{3, 4});
  EXPECT_EQ(peak_norm2(reference::to_device(lattice, field, Parity::odd)), 12 * 25);
}

TEST(Spinor, KeepsTheDigitsOfItsPrecision) {
  const Extents size{2, 6, 2, 4};
  const Lattice lattice(reference::partition_for_ranks(size));
  const Spinor field = reference::to_device(lattice, reference::random_quarks(size, 2, 5), Parity::odd);
  for (const auto& [precision, error] :
       {std::pair{Precision::single, 5e-8}, std::pair{Precision::half, 3e-5}}) {
    Spinor rounded = field.like(precision);
    Spinor back = field.like();
    assign(rounded, field, 1e-9);
    assign(back, rounded, 1e9);
    add(back, -1, field);
    EXPECT_LT(std::sqrt(norm2(back) / norm2(field)), error);
  }
}

TEST(Profile, ChildrenStayWithinTheirParent) {
  const Lattice lattice(reference::partition_for_ranks({4, 4, 4, 4}));
  {
    const profile::Scope outer("outer");
    Spinor field(lattice);
    field.clear();
    const profile::Scope inner("inner");
    for (int i = 0; i < 3; ++i) multiply_by_gamma5(field);
  }
  const auto report = profile::report();
  const auto outer = std::ranges::find(report.tree, "outer", &profile::Entry::name);
  ASSERT_GE(report.tree.end() - outer, 3);
  EXPECT_EQ(outer[2].calls, 3);
  EXPECT_GT(outer[2].seconds, 0);
  EXPECT_LE(outer[2].seconds, outer[1].seconds);
  EXPECT_LE(outer[1].seconds, outer[0].seconds);
  EXPECT_NEAR(std::accumulate(report.totals.begin(), report.totals.end(), 0.0), report.tree[0].seconds, 1e-9);
}

TEST(Profile, TextLeavesOutSmallLines) {
  profile::Report report{};
  report.tree = {{"job", 0, 1, 100, 0}, {"large", 1, 1, 3, 0}, {"small", 1, 1, 1, 0}};
  EXPECT_NE(profile::format(report, 0.1).find("small"), std::string::npos);
  EXPECT_EQ(profile::format(report, 2).find("small"), std::string::npos);
  EXPECT_NE(profile::format(report, 2).find("large"), std::string::npos);
}

}  // namespace
}  // namespace trefoil
