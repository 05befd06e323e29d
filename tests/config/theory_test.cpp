// What keeps the theory the same within a chain, and what an input is warned of.
#include "config/samples.h"

namespace trefoil::test {
namespace {

using Settings = std::vector<std::string>;

Input shared_with(const Settings& settings = {}) {
  return parse_input(R"(
lattice: {size: [4, 4, 4, 4]}
action:
  gauge: {type: wilson, beta: 5}
  kappa: 0.135
  csw: 1.6
  quarks:
    light: {mu: 0.01}
    heavy: {mu_sigma: 0.8, mu_delta: 0.3, rational: {degree: 8, range: [0.01, 4.5]}}
  monomials: [{type: det, quark: light, level: 0}, {type: rational, quark: heavy, level: 0},
              {type: correction, quark: heavy}]
integrator: {levels: [{steps: 1}]}
)",
                     "run.yaml", settings);
}

constexpr const char* no_correction = "action.monomials.2=null";
constexpr const char* low_degree = "action.quarks.heavy.rational.degree=2";
constexpr const char* wider = "action.quarks.heavy.rational.range=[0.005, 4.5]";

TEST(Theory, ALargeRationalErrorCannotComeOrGoOrChange) {
  const std::vector<std::array<Settings, 2>> cases{
      {Settings{}, {no_correction, low_degree}},
      {Settings{low_degree}, {no_correction, low_degree}},
      {Settings{no_correction}, {no_correction, low_degree}},
      {Settings{no_correction, low_degree}, {no_correction, low_degree, wider}}};
  for (const auto& [a, b] : cases) {
    for (const InputChanges& changes :
         {input_changes(shared_with(a), shared_with(b)), input_changes(shared_with(b), shared_with(a))}) {
      ASSERT_EQ(changes.refused.size(), 1);
      EXPECT_TRUE(mentions(changes.refused[0], {"without a correction", "degree 2 on [0.01, 4.5]"}));
    }
  }
}

TEST(Theory, ASmallRationalErrorIsWarnedOf) {
  for (const Settings& before : {Settings{}, Settings{no_correction, wider}}) {
    const InputChanges changes = input_changes(shared_with(before), shared_with({no_correction}));
    EXPECT_TRUE(changes.refused.empty());
    EXPECT_EQ(changes.warnings.size(), 1);
  }
}

TEST(Theory, ACorrectedOrUnchangedRationalIsNoChange) {
  const Settings rough{no_correction, low_degree};
  for (const InputChanges& changes : {input_changes(shared_with(), shared_with({low_degree, wider})),
                                      input_changes(shared_with(rough), shared_with(rough))}) {
    EXPECT_TRUE(changes.refused.empty());
    EXPECT_TRUE(changes.warnings.empty());
  }
}

TEST(Theory, CouplingsStatedOnceStayTied) {
  const Input input = parse_input(to_yaml(shared_with()), "again.yaml", {"action.kappa=0.14"});
  for (const MonomialSpec& m : input.hmc.monomials)
    EXPECT_EQ(std::pair(m.quark.kappa, m.quark.csw), std::pair(0.14, 1.6));
  EXPECT_TRUE(input_warnings(input).empty());
  EXPECT_EQ(input_changes(shared_with(), input).refused, Settings{"action.kappa: 0.135 -> 0.14"});
  EXPECT_TRUE(mentions(refusal([] { shared_with({"action.kappa=null"}); }), {"'kappa' is missing"}));
}

TEST(Theory, TwistedSeaQuarksThatDifferAreWarnedOf) {
  for (const char* setting : {"action.quarks.light.kappa=0.14", "action.quarks.heavy.csw=0"}) {
    const Settings warnings = input_warnings(parse_input(to_yaml(shared_with({setting}))));
    ASSERT_EQ(warnings.size(), 1) << setting;
    EXPECT_TRUE(mentions(warnings[0], {"'light'", "'heavy'", "action.kappa"}));
  }
  EXPECT_TRUE(input_warnings(shared_with({"action.quarks.light={kappa: 0.14}"})).empty()) << "not twisted";
  const Input split = shared_with({"action.quarks.helper={kappa: 0.12, mu: 0.1}",
                                   "action.monomials=[{type: det, quark: helper, level: 0}, "
                                   "{type: ratio, quark: [light, helper], level: 0}, "
                                   "{type: rational, quark: heavy, level: 0}]"});
  EXPECT_TRUE(input_warnings(split).empty()) << "a quark that cancels is not in the sea";
}

TEST(Theory, ALooseActionToleranceIsWarnedOf) {
  const auto warns = [](const Settings& settings) { return !input_warnings(shared_with(settings)).empty(); };
  EXPECT_TRUE(warns({"solver.tolerance.action=1e-4"}));
  EXPECT_TRUE(warns({"action.monomials.2.solver.tolerance.action=1e-4"}));
  EXPECT_FALSE(warns({"solver.tolerance.action=1e-7"}));
  EXPECT_TRUE(warns({"solver.tolerance.action=1e-7", "lattice.size=[48, 48, 48, 96]"}));
  EXPECT_FALSE(
      warns({"solver.tolerance.action=1e-7", "lattice.size=[48, 48, 48, 96]", "solver.relative=false"}));
  EXPECT_FALSE(warns({"lattice.size=[192, 192, 192, 384]", "solver.tolerance.force=1e-3"}));
}

}  // namespace
}  // namespace trefoil::test
