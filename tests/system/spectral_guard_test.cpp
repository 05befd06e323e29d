#include "run/spectral_guard.h"

#include <gtest/gtest.h>

#include "base/errors.h"

namespace trefoil::test {
namespace {

constexpr RationalRange plain{8, 1.2e-4, 4.8};
constexpr RationalRange with_floor{8, 1.2e-4, 4.8, 1.1e-5};

constexpr SpectralRange inside{1.3e-4, 3.2};
constexpr SpectralRange too_high{1.3e-4, 9.5};
constexpr SpectralRange too_low{1e-6, 3.2};

enum class Proposal { accepted, rejected };

bool stops(const RationalRange& range, SpectralRange start, SpectralRange end, Proposal proposal) {
  HmcSpec spec;
  spec.monomials.emplace_back().quark.rational = range;
  TrajectoryRecord record;
  record.accepted = proposal == Proposal::accepted;
  MonomialRecord& monomial = record.monomials.emplace_back();
  monomial.start_spectrum = start;
  monomial.spectrum = start.joined(end);
  try {
    guard_spectrum(spec, record, OutOfRange::stop);
  } catch (const NumericalError&) {
    return true;
  }
  return false;
}

TEST(SpectralGuard, StopsForTheFieldsOfTheChainButNotForARejectedProposal) {
  for (const SpectralRange outside : {too_high, too_low}) {
    EXPECT_TRUE(stops(plain, inside, outside, Proposal::accepted));
    EXPECT_TRUE(stops(plain, outside, inside, Proposal::rejected));
    EXPECT_FALSE(stops(plain, inside, outside, Proposal::rejected));
  }
}

TEST(SpectralGuard, StopsOnlyBelowTheFloorIfThereIsOne) {
  EXPECT_FALSE(stops(with_floor, too_high, too_high, Proposal::accepted));
  EXPECT_TRUE(stops(with_floor, inside, too_low, Proposal::accepted));
  EXPECT_TRUE(stops(with_floor, too_high, too_low, Proposal::accepted));
}

}  // namespace
}  // namespace trefoil::test
