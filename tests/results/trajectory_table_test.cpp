#include "analysis/chains.h"
#include "base/errors.h"

namespace trefoil {
namespace {

TrajectoryTable table_from_text(const std::string& text) {
  const test::RunFolder folder;
  folder.write("output.data", text);
  return read_trajectories(folder.path());
}

std::string complaint_about(const std::string& text) {
  try {
    table_from_text(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(TrajectoryTable, TellsTheRectangleByTheWidth) {
  const auto rows = table_from_text(
                        "# trajectory plaquette dH\n"
                        "00000008 0.5 -0.25 1.28e+00 1 2.5e+00\n"
                        "00000009 0.5 nan nan 0 1 0.3\n"
                        "00000010 0.5 0.25 7.7e-01 12 1 1 0 0 3.5\n"
                        "00000011 0.5 0.25 7.7e-01 12 340 1 4.5 0.31\n")
                        .rows;
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[0].number, 8);
  EXPECT_EQ(rows[0].seconds, 2.5);
  EXPECT_FALSE(rows[0].rectangle);
  EXPECT_TRUE(std::isnan(rows[1].dh));
  EXPECT_FALSE(rows[1].accepted);
  EXPECT_EQ(rows[1].rectangle, 0.3);
  EXPECT_EQ(rows[2].iterations, (std::vector<std::int64_t>{12, 1, 1, 0}));
  EXPECT_FALSE(rows[2].accepted);
  EXPECT_TRUE(rows[3].accepted);
  EXPECT_EQ(rows[3].rectangle, 0.31);
}

TEST(TrajectoryTable, ReadsFilesAsEditorsSaveThem) {
  const TrajectoryTable table =
      table_from_text("\xEF\xBB\xBF 0\t+0.5 0.1 0.9 1 2 \r\n\r\n1  0.6 0.1 0.9 1 3 # ok");
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_EQ(table.rows[0].plaquette, 0.5);
  EXPECT_EQ(table.rows[1].seconds, 3);
  EXPECT_TRUE(table.notes.empty());
}

TEST(TrajectoryTable, ReadsSpikesWhoseExponentialLeavesTheRangeOfDouble) {
  const auto rows =
      table_from_text("0 0.5 730 9.226315e-318 0 2\n1 0.5 921 1.0e-400 0 2\n2 0.5 -921 inf 1 2\n").rows;
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[1].dh, 921);
}

TEST(TrajectoryTable, NotesRepeatsGapsAndAnUnfinishedLine) {
  const TrajectoryTable table = table_from_text("0 0.1 0 1 1 2\n0 0.2 0 1 1 2\n3 0.3 0 1 1 2\n4 0.4 0.");
  EXPECT_EQ(table.history(&TrajectoryRow::plaquette).values, (std::vector{0.2, 0.3}));
  EXPECT_EQ(table.notes.size(), 3U);
}

std::string tmlqcd_row(int number) {
  return fmt::format("{:08} {:14.12f} 0.250000000000 7.788008e-01 0 0 12 340 1 4.500000e+00 3.1e-01\n",
                     number, 0.5 + 1e-3 * number);
}

TEST(TrajectoryTable, KeepsTheSoundRowsAroundAStrayOrTornLine) {
  std::string head;
  std::string tail;
  for (int number = 0; number < 10; ++number) {
    head += tmlqcd_row(number);
    tail += tmlqcd_row(10 + number);
  }
  const History expected = table_from_text(head + tail).history(&TrajectoryRow::plaquette);
  std::vector<std::string> intruders{"i# second job\n", "2026-12-01 changed the steps\n",
                                     std::string(3, '\0') + "\n", std::string(40, '\0')};
  const std::string lost = tmlqcd_row(10);
  for (std::size_t length = 1; length + 1 < lost.size(); ++length) {
    intruders.push_back(lost.substr(0, length));
    intruders.push_back(lost.substr(0, length) + "\n");
  }
  for (const std::string& intruder : intruders) {
    const TrajectoryTable table = table_from_text(std::string(head).append(intruder).append(tail));
    const History found = table.history(&TrajectoryRow::plaquette);
    EXPECT_EQ(found.trajectories, expected.trajectories) << intruder;
    EXPECT_EQ(found.values, expected.values) << intruder;
    EXPECT_EQ(table.rows.at(10).iterations, (std::vector<std::int64_t>{0, 0, 12, 340})) << intruder;
    // Zeros before a number leave it as it is.
    EXPECT_TRUE(!table.notes.empty() || intruder.find_first_not_of('0') == std::string::npos) << intruder;
  }
}

TEST(TrajectoryTable, DoesNotTakeAStumpForARow) {
  std::string head;
  for (int number = 0; number < 20; ++number) head += tmlqcd_row(number);
  for (const std::size_t missing : {2, 5, 6}) {
    const std::string text = head.substr(0, head.size() - missing);
    EXPECT_EQ(table_from_text(text).rows.size(), 19U) << missing;
  }
  const TrajectoryTable misnumbered = table_from_text(tmlqcd_row(0) + tmlqcd_row(901) + tmlqcd_row(2));
  EXPECT_EQ(misnumbered.rows.back().number, 2);
  EXPECT_EQ(misnumbered.notes.size(), 2U) << "the row, and the gap that it leaves";
}

TEST(TrajectoryTable, ReadsTheLayoutsWithoutNumbers) {
  const std::string old =
      "0.51 0.1 9.0e-01 12 30 40 1 2.5e+00\n"
      "0.52 0.2 8.2e-01 12 30 0 2.6e+00 3.1e-01\n";
  const TrajectoryTable alone = table_from_text(old);
  EXPECT_EQ(alone.history(&TrajectoryRow::plaquette).trajectories, (std::vector<std::int64_t>{0, 1}));
  EXPECT_EQ(alone.history(&TrajectoryRow::accepted).values, (std::vector{1.0, 0.0}));
  EXPECT_EQ(alone.history(&TrajectoryRow::seconds).values, (std::vector{2.5, 2.6}));
  EXPECT_EQ(alone.rows[1].rectangle, 0.31);
  EXPECT_EQ(alone.notes.size(), 1U);
  EXPECT_EQ(table_from_text(old + tmlqcd_row(50)).rows.front().number, 48);
}

TEST(TrajectoryTable, NamesTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"0 0.5 0 1 1 2\n1 0,5 0 1 1 2\n", "output.data:2: column 2 should be a number, not \"0,5\""},
      {"0 0.5 0 1 7 2\n", "accept flag"},
      {"0 0.5 0\n1 0.5 0 1 1 2\n", ":1: 3 columns"},
      {"0 12 0 1 1 2\n", "plaquette"},
      {"0 0.5 0 1 1 2\r1 0.5 0 1 1 2\r", "CR"},
      {"# heading\r0 0.5 0 1 1 2\r", "CR"},
      {"# nothing yet\n", "holds no trajectory"}};
  for (const auto& [text, expected] : cases) {
    EXPECT_NE(complaint_about(text).find(expected), std::string::npos) << complaint_about(text);
  }
}

}  // namespace
}  // namespace trefoil
