#include "results/output_folder.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "results/rewind.h"
#include "results/text_lines.h"
#include "run/stopping.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

TEST(RewoundText, IsTheSameWhereverAKillCutsTheLaterRows) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"# trajectory plaquette\n00000010 0.5\n00000011 0.6\n", "00000012 0.7 1e-3\n00000013 nan -inf\n"},
      {"  10\t 0\n  11\t 0\n", "  12\t 0\n"},
      {"00000011 ddh = 1e-9 ddU= 1e-9\n", "00000012 ddh = 1e-9 ddU= 1e-9\n"},
      {"# trajectory 11\n# squared force 1\n", "# trajectory 12\n# squared force 2\n# trajectory 13\n"},
      {"-00000001 1\n", "00000012 1\n"},
      {"11 1\n", std::string(5, '\0') + "\n13 1\n"}};
  for (const auto& [kept, later] : files) {
    for (std::size_t cut = 0; cut <= later.size(); ++cut)
      EXPECT_EQ(rewind_text(kept + later.substr(0, cut), 12).kept, kept) << later.substr(0, cut);
  }
}

TEST(RewoundText, KeepsWhatAnEditorHasDone) {
  EXPECT_EQ(rewind_text("# note\r\n1 1\r\n\r\n2 2\r\n3 3\r\n", 3).kept, "# note\r\n1 1\r\n\r\n2 2\r\n");
  EXPECT_EQ(rewind_text("1 1\n2 2", 3).kept, "1 1\n2 2\n");
  EXPECT_EQ(rewind_text("1 1\n9 9\n2 2\n3 3\n4 jobs died\n4 4\n# why?", 3).kept,
            "1 1\n9 9\n2 2\n4 jobs died\n# why?\n");
}

TEST(WithRows, KeepsTheOrderAndDoublesNothing) {
  EXPECT_EQ(with_rows("# a\n2 2\n4 4", 1, "1 1\n"), "# a\n1 1\n2 2\n4 4\n");
  EXPECT_EQ(with_rows("2 2\n4 4\n", 2, "2 7\n"), "2 7\n4 4\n");
  EXPECT_EQ(with_rows("2 2\n4 4", 5, "5 5\n"), "2 2\n4 4\n5 5\n");
}

TEST(OutputFolder, IsRewoundInItsOwnFilesOnly) {
  const Scratch scratch;
  const OutputFolder folder({scratch.path()});
  for (const char* name :
       {"output.data", "output.data.old", "monomial-04.data", "polyakovloop_dir0.txt", "gradflow.000001",
        "gradflow.000002", "gradflow.000002.pdf", "onlinemeas.s001.000002", "gradflow.000500"}) {
    write_file(scratch / name, "0 0\n1 1\n2 2\n");
  }
  rewind_results(folder, 2, false);
  EXPECT_EQ(read_file(scratch / "output.data"), "0 0\n1 1\n");
  EXPECT_EQ(read_file(scratch / "monomial-04.data"), "0 0\n");
  for (const char* name : {"output.data.old", "polyakovloop_dir0.txt", "gradflow.000001",
                           "gradflow.000002.pdf", "abandoned/gradflow.000500"}) {
    EXPECT_EQ(read_file(scratch / name), "0 0\n1 1\n2 2\n") << name;
  }
  for (const char* name : {"gradflow.000002", "onlinemeas.s001.000002", "output.data.abandoned"})
    EXPECT_FALSE(std::filesystem::exists(scratch / name)) << name;
}

TEST(ReadingTwice, TellsDamageFromAPassingFault) {
  int faults = 1;
  const auto read = [&] {
    if (faults-- > 0) throw IoError("a wrong checksum");
  };
  EXPECT_THROW(read_twice_if_faulty(read), SystemError);
  faults = 2;
  try {
    read_twice_if_faulty(read);
    ADD_FAILURE();
  } catch (const IoError& error) {
    EXPECT_STREQ(error.what(), "a wrong checksum");
  }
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
