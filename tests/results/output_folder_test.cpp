#include "results/output_folder.h"

#include <gtest/gtest.h>

#include "run/stopping.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

TEST(RowsBefore, AreTheSameWhereverAKillCutsTheLaterOnes) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"# trajectory plaquette\n00000010 0.5\n00000011 0.6\n", "00000012 0.7\n00000013 0.8\n"},
      {"  10\t 0\n  11\t 0\n", "  12\t 0\n"},
      {"# trajectory 11\n# squared force 1\n", "# trajectory 12\n# squared force 2\n"},
      {"-00000001 1\n", "00000012 1\n"}};
  for (const auto& [kept, later] : files) {
    for (std::size_t cut = 0; cut <= later.size(); ++cut)
      EXPECT_EQ(rows_before(kept + later.substr(0, cut), 12), kept);
  }
}

TEST(RowsBefore, SurviveAnEditor) {
  EXPECT_EQ(rows_before("# note\r\n1 a\r\n\r\n2 b\r\n3 c\r\n", 3), "# note\r\n1 a\r\n\r\n2 b\r\n");
  EXPECT_EQ(rows_before("1 a\n2 b", 3), "1 a\n2 b\n");
}

TEST(OutputFolder, RewindsItsOwnFilesOnly) {
  const Scratch scratch;
  const OutputFolder folder({scratch.path()});
  for (const char* name :
       {"output.data", "output.data.old", "monomial-04.data", "polyakovloop_dir0.txt", "gradflow.000001",
        "gradflow.000002", "gradflow.000002.pdf", "onlinemeas.s001.000002", "flow-2x.gradflow.000002",
        "old.gradflow.000002", "spectrum-a.monomial-04.data"}) {
    write_file(scratch / name, "0 a\n1 b\n2 c\n");
  }
  folder.rewind(2);
  EXPECT_EQ(read_file(scratch / "output.data"), "0 a\n1 b\n");
  EXPECT_EQ(read_file(scratch / "monomial-04.data"), "0 a\n");
  for (const char* name : {"output.data.old", "polyakovloop_dir0.txt", "gradflow.000001",
                           "gradflow.000002.pdf", "old.gradflow.000002"}) {
    EXPECT_EQ(read_file(scratch / name), "0 a\n1 b\n2 c\n") << name;
  }
  EXPECT_EQ(read_file(scratch / "spectrum-a.monomial-04.data"), "0 a\n");
  EXPECT_FALSE(std::filesystem::exists(scratch / "gradflow.000002"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "flow-2x.gradflow.000002"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "onlinemeas.s001.000002"));
}

TEST(TimeForecast, CoversTheSlowestRecentTrajectoryItsMonitorsAndTheSave) {
  TimeForecast forecast;
  forecast.note_save(60);
  EXPECT_FALSE(forecast.seconds(false));
  forecast.note_trajectory(9000, 300);
  forecast.note_trajectory(3000, 0);
  EXPECT_GT(forecast.seconds(false), 9000 + 300 + 60);
  EXPECT_GT(forecast.seconds(true), 2 * 9000 + 300 + 60);
  for (int i = 0; i < 20; ++i) forecast.note_trajectory(3000, 0);
  EXPECT_GT(forecast.seconds(false), 3000 + 300 + 60);
  EXPECT_LT(forecast.seconds(false), 4500);
}

}  // namespace
}  // namespace trefoil::test
