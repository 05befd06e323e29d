#include "hmc/zolotarev.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "support/data.h"

namespace trefoil {
namespace {

TEST(Zolotarev, MatchesTmlqcd) {
  for (int entry = 0; entry < 3; ++entry) {
    const std::string path = "zolotarev." + std::to_string(entry) + ".";
    const auto value = [&](const std::string& key) { return test::component_value(path + key); };
    const auto whole = [&](const std::string& key) { return static_cast<int>(value("parameters." + key)); };
    const Zolotarev rational(
        {whole("DegreeOfRational"), value("parameters.StildeMin"), value("parameters.StildeMax")});
    EXPECT_NEAR(rational.amplitude() / value("A"), 1, 1e-12);
    EXPECT_NEAR(rational.delta() / value("delta"), 1, 1e-12);
    const PartialFractions poles = rational.poles(whole("Cmin"), whole("Cmax"));
    for (const auto& [key, list] :
         {std::pair{"mu", poles.mu}, {"nu", poles.nu}, {"r", poles.r}, {"q", poles.q}}) {
      const std::vector<double> expected = test::component_list(path + key);
      ASSERT_EQ(list.size(), expected.size());
      for (std::size_t j = 0; j < list.size(); ++j) EXPECT_NEAR(list[j] / expected[j], 1, 1e-12) << key << j;
    }
  }
}

TEST(Zolotarev, ErrorReachesDeltaAndNoMore) {
  for (const RationalRange range : {RationalRange{1, 0.5, 2}, {10, 4.7e-5, 4.7}, {24, 1e-14, 5}}) {
    const Zolotarev rational(range);
    const PartialFractions poles = rational.all_poles();
    double worst = 0;
    for (int point = 0; point <= 2000; ++point) {
      const double y = std::pow(range.low / range.high, point / 2000.0);
      double sum = 1;
      for (int j = 0; j < range.degree; ++j) sum += poles.r[j] / (y + poles.mu[j] * poles.mu[j]);
      worst = std::max(worst, std::abs(1 - rational.amplitude() * std::sqrt(y) * sum));
    }
    EXPECT_NEAR(worst, rational.delta(), 1e-14) << range.degree;
  }
}

TEST(Zolotarev, RejectsBadRanges) {
  EXPECT_THROW(Zolotarev({0, 0.1, 1}), InputError);
  EXPECT_THROW(Zolotarev({4, 0, 1}), InputError);
  EXPECT_THROW(Zolotarev({4, 2, 1}), InputError);
  EXPECT_THROW(Zolotarev({4, 0.1, 1}).poles(2, 4), InputError);
}

}  // namespace
}  // namespace trefoil
