#include "analysis/compare/compare.h"

#include <algorithm>

#include "base/errors.h"
#include "chains.h"
#include "results/run_details.h"

namespace trefoil::analysis {
namespace {

// Random differences that start at rounding level and triple with each trajectory.
TrajectoryTable with_growing_rounding(TrajectoryTable chain, unsigned seed) {
  const History noise = test::markov_noise(2 * static_cast<int>(chain.rows.size()), 0, seed);
  double size = 1e-12;
  for (std::size_t i = 0; i < chain.rows.size(); ++i) {
    chain.rows[i].plaquette += size * noise.values[2 * i];
    chain.rows[i].dh += 300 * size * noise.values[2 * i + 1];
    size = std::min(3 * size, 1e-3);
  }
  return chain;
}

Agreement verdict_on(const TrajectoryTable& b, const Tolerances& tolerances = {}) {
  return compare_chains(test::healthy_chain(static_cast<int>(b.rows.size())), b, tolerances).verdict;
}

TEST(Compare, LinesUpByNumberAndGivesTheSpeedUp) {
  const TrajectoryTable a = test::healthy_chain(10);
  TrajectoryTable b = test::healthy_chain(12);
  b.rows.erase(b.rows.begin(), b.rows.begin() + 3);
  for (TrajectoryRow& row : b.rows) row.seconds /= 4;
  const Comparison comparison = compare_chains(a, b, {.exact = true});
  EXPECT_EQ(comparison.verdict, Agreement::identical);
  const std::string text = format_comparison(comparison, false);
  EXPECT_NE(text.find("7 in common, 3 only in A, 2 only in B"), std::string::npos);
  EXPECT_NE(text.find("Speed-up of B       4.00"), std::string::npos);
  b.rows.erase(b.rows.begin(), b.rows.begin() + 7);
  EXPECT_THROW(compare_chains(a, b, {}), InputError);
}

TEST(Compare, ExactSeesOneBitAndOneIteration) {
  TrajectoryTable bit = test::healthy_chain(5);
  bit.rows[2].dh = std::nextafter(bit.rows[2].dh, 9.0);
  TrajectoryTable iteration = test::healthy_chain(5);
  ++iteration.rows[4].iterations[1];
  for (const TrajectoryTable& chain : {bit, iteration}) {
    EXPECT_EQ(verdict_on(chain), Agreement::within_tolerance);
    EXPECT_EQ(verdict_on(chain, {.exact = true}), Agreement::differs);
  }
}

TEST(Compare, ADamagedRunFileIsBadInputAndNoVerdict) {
  const test::RunFolder folder;
  folder.write("run.h5", "cut short");
  TrajectoryTable a = test::healthy_chain(2);
  TrajectoryTable b = a;
  EXPECT_THROW(restore_all_bits(a, folder.path(), b, folder.path()), InputError);
  EXPECT_NO_THROW(restore_all_bits(a, folder / "output.data", b, folder.path()));
}

TEST(Compare, GrowingRoundingIsNoDifference) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const TrajectoryTable chain = with_growing_rounding(test::healthy_chain(40), seed);
    EXPECT_EQ(verdict_on(chain), Agreement::grown_from_rounding) << seed;
    EXPECT_EQ(verdict_on(chain, {.growth = 1}), Agreement::differs);
  }
}

TEST(Compare, FindsTheFirstRealDifference) {
  const TrajectoryTable rounded = with_growing_rounding(test::healthy_chain(100), 1);
  const std::function<void(TrajectoryRow&)> faults[] = {
      [](TrajectoryRow& row) { row.plaquette += 1e-6; }, [](TrajectoryRow& row) { row.dh += 0.01; },
      [](TrajectoryRow& row) { row.dh = NAN; }, [](TrajectoryRow& row) { row.accepted = !row.accepted; }};
  for (const auto& fault : faults) {
    for (const int number : {0, 6}) {
      TrajectoryTable chain = rounded;
      fault(chain.rows[number]);
      const Comparison comparison = compare_chains(test::healthy_chain(100), chain, {});
      EXPECT_EQ(comparison.verdict, Agreement::differs);
      EXPECT_NE(comparison.explanation.find(fmt::format("part at trajectory {}:", number)),
                std::string::npos);
    }
  }
}

TEST(Compare, PartedChainsMustShareTheirMean) {
  TrajectoryTable chain = with_growing_rounding(test::healthy_chain(1000), 2);
  const auto rejected =
      std::find_if(chain.rows.begin() + 30, chain.rows.end(), [](auto& row) { return row.accepted; });
  rejected->dh = 2;
  rejected->accepted = false;
  EXPECT_EQ(verdict_on(chain), Agreement::grown_from_rounding);
  for (auto row = rejected; row != chain.rows.end(); ++row) row->plaquette += 1e-3;
  EXPECT_EQ(verdict_on(chain), Agreement::differs);
}

}  // namespace
}  // namespace trefoil::analysis
