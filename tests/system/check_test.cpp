// The commands that only read an input.
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Check : public ChainTest {
 protected:
  const std::string plain = data_path("inputs/plain.yaml");
  const std::string foreign = data_path("inputs/plain.input");
};

TEST_F(Check, ReportsOnAJobOfManyRanksAndPrintsAnInput) {
  const Outcome outcome = trefoil({"check", plain, "--ranks", "8"});
  ASSERT_TRUE(ends_with(outcome, 0));
  for (const char* phrase : {"level 0:   193  gauge", "level 3:    25  light_ratio_2, heavy_rational_3",
                             "#   drift ", "Rational error of heavy: 2.00e-06", "Process grid: [", " GiB"}) {
    EXPECT_GT(occurrences(outcome.output, phrase), 0) << phrase << " in\n" << outcome.output;
  }
  write_file(folder.path() / "resolved.yaml", outcome.output);
  EXPECT_EQ(trefoil({"check", "resolved.yaml", "--ranks", "8"}).output, outcome.output);
}

TEST_F(Check, RefusesWithExitCode2) {
  EXPECT_TRUE(ends_with(trefoil({"check", plain, "--set", "run.sead=1"}), 2, {"run.sead", "'seed'"}));
  EXPECT_TRUE(ends_with(trefoil({"check", plain, "--ranks", "7"}), 2, {"7 ranks"}));
  EXPECT_TRUE(ends_with(trefoil({"check", plain, "--ranks", "0"}), 2, {"number of ranks"}));
  EXPECT_TRUE(ends_with(trefoil({"check", foreign}), 2, {"trefoil import"}));
  EXPECT_TRUE(ends_with(trefoil({"check", "absent.yaml"}), 2, {"absent.yaml"}));
}

TEST_F(Check, TheCommandLineNamesItsMistakes) {
  EXPECT_TRUE(ends_with(trefoil({"rnu", plain}), 2, {"'rnu' is no command"}));
  EXPECT_TRUE(ends_with(trefoil({"--backend", "cpu", "run", plain}), 2, {"a command comes first"}));
  EXPECT_TRUE(ends_with(trefoil({"check"}), 2, {"RUN is required", "trefoil check --help"}));
}

TEST_F(Check, ACommonOptionWithoutEffectIsAcceptedButNotOffered) {
  const Words command{"import", foreign};
  EXPECT_TRUE(ends_with(trefoil(command + Words{"--output", "run.yaml"}), 0, {"import ignores --output"}));
  EXPECT_TRUE(ends_with(trefoil({"schema", "--set", "run.seed=1"}), 0, {"schema ignores --set"}));
  EXPECT_EQ(trefoil(command + Words{"--backend", "cuda"}).log, "");
  const std::string help = trefoil({"import", "--help"}).output;
  EXPECT_EQ(occurrences(help, "--set"), 1);
  EXPECT_EQ(occurrences(help, "--output") + occurrences(help, "--backend"), 0);
}

TEST_F(Check, WarnsOfAStartThatDoesNotFit) {
  const Words command{"check", plain, "--set", "run.start.file=../components/gauge.ildg"};
  EXPECT_TRUE(ends_with(trefoil(command), 0, {"only with tile: true"}));
  EXPECT_EQ(trefoil(command + Words{"--set", "run.start.tile=true"}).log, "");
}

TEST_F(Check, ImportKeepsNotesAndRefusalsOutOfItsOutput) {
  write_file(folder.path() / "hmc.input", read_file(foreign) + "Seed = 5\n");
  const Outcome outcome = trefoil({"import", "hmc.input", "--set", "run.generator=philox"});
  EXPECT_TRUE(ends_with(outcome, 0, {"Seed is repeated"}));
  EXPECT_EQ(occurrences(outcome.output, "seed: 5\n  generator: philox"), 1);
  write_file(folder.path() / "run.yaml", outcome.output);
  EXPECT_TRUE(ends_with(trefoil({"check", "run.yaml"}), 0));

  write_file(folder.path() / "hmc.input", read_file(foreign) + "UseEvenOdd = no\n");
  const Outcome refused = trefoil({"import", "hmc.input"});
  EXPECT_TRUE(ends_with(refused, 2, {"hmc.input:55: UseEvenOdd"}));
  EXPECT_EQ(refused.output, "");
}

}  // namespace
}  // namespace trefoil::test
