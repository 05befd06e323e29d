// Continuing a chain destroys no history, and names what is missing or foreign.
#include "results/folder_faults.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

namespace fs = std::filesystem;

class Rewinding : public ChainTest {
 protected:
  void SetUp() override { ASSERT_TRUE(is_quiet(go_on(7))); }

  Outcome go_on(int total, const Words& more = {}) const {
    return run(gauge, {"out", Words{tiny, length(total)} + more});
  }
  static testing::AssertionResult is_quiet(const Outcome& outcome) {
    if (occurrences(outcome.log, "warning") > 0) return testing::AssertionFailure() << outcome.log;
    return ends_with(outcome, 0);
  }
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read_file(folder / file);
    write_file(folder / file, text.replace(text.find(from), from.size(), to));
  }
  std::size_t rows_of(const std::string& series, const std::string& file = "out/run.h5") const {
    return read_run_file(folder / file).series.at(series).trajectories.size();
  }
};

TEST_F(Rewinding, NotesStayWhereTheyAreAndAreNamed) {
  edit("out/output.data", "00000003", "2026-12-01 changed the steps\n00000003");
  edit("out/polyakovloop_dir0", "   3\t", "20261201 new node\n   3\t");
  append_to_file(folder / "out/output.data", "# the queue was full\n7 is next");
  const std::string before = read_file(folder / "out/output.data");
  EXPECT_TRUE(ends_with(go_on(9), 0, {"out/output.data has no row in line 5", "dir0 has no row in line 4"}));
  EXPECT_TRUE(read_file(folder / "out/output.data").starts_with(before + "\n00000007 "));
  EXPECT_EQ(rows("out/polyakovloop_dir0").size(), 10U);
}

TEST_F(Rewinding, AWrongDigitCostsNoOtherRow) {
  edit("out/output.data", "00000002", "00900002");
  edit("out/output.data", "00000006", "00000906");
  const std::string before = read_file(folder / "out/output.data");
  EXPECT_TRUE(
      ends_with(go_on(8), 0, {"do not rise at line 5", "no row for trajectory 2, 6", "no kill has left"}));
  EXPECT_EQ(read_file(folder / "out/output.data.abandoned"), before);
  EXPECT_EQ(trajectories_in("out"), 7);
}

TEST_F(Rewinding, ChangedNumbersAndMissingFilesAreNamed) {
  edit("out/output.data", "00000003 0.", "00000003 1.");
  edit("out/polyakovloop_dir0", "   4\t 0", "   4\t 1");
  edit("out/forces.txt", "aver: ", "aver: 1");
  fs::resize_file(folder / "out/gradflow.000002", 150);
  fs::remove(folder / "out/gradflow.000006");
  EXPECT_TRUE(ends_with(go_on(8), 0,
                        {"differ in trajectory 3:", "dir0 is missing, damaged or changed for trajectory 4;",
                         "forces.txt is missing, damaged or changed for trajectory 0;",
                         "gradflow.* is missing, damaged or changed for trajectory 2, 6;"}));
  EXPECT_EQ(folder_faults(folder / "out").size(), 4U);
}

TEST_F(Rewinding, AnEditorsLineEndsAreNoDamage) {
  for (const char* file :
       {"out/output.data", "out/polyakovloop_dir0", "out/forces.txt", "out/gradflow.000002"}) {
    std::string text = "\xef\xbb\xbf";
    for (const std::string& line : lines_of(read_file(folder / file))) text += line + "\r\n";
    write_file(folder / file, text.substr(0, text.size() - 2));
  }
  EXPECT_TRUE(is_quiet(go_on(9)));
  EXPECT_TRUE(folder_faults(folder / "out").empty());
}

TEST_F(Rewinding, AStaleCopyIsAGap) {
  const Contents old = files("out");
  ASSERT_TRUE(is_quiet(go_on(10)));
  write_file(folder / "out/polyakovloop_dir0", old.at("polyakovloop_dir0"));
  EXPECT_TRUE(ends_with(go_on(10), 0, {"dir0 is missing, damaged or changed for trajectory 7 to 9"}));
  for (const std::string name : {"run.h5", "output.data"}) {
    write_file(folder / "out" / name, old.at(name));
    EXPECT_TRUE(ends_with(go_on(10), 0, {name + " has a gap: no row for trajectory 7 to 9"}));
  }
}

TEST_F(Rewinding, GoingBackKeepsTheAbandonedBranchAndNamesItsConfigurations) {
  const Contents before = files("out");
  fs::copy_file(folder / "out/conf.0002", folder / "out/conf.save", fs::copy_options::overwrite_existing);
  const Words other{"integrator.length=0.3", "run.save_every=5"};
  EXPECT_TRUE(ends_with(go_on(6, other), 0, {"has been set back", "abandoned branch: conf.0004, conf.0006"}));
  for (const std::string name : {"output.data", "polyakovloop_dir0", "forces.txt", "run.h5"})
    EXPECT_TRUE(read_file(folder / "out" / (name + ".abandoned")) == before.at(name)) << name;
  EXPECT_EQ(read_file(folder / "out/abandoned/gradflow.000006"), before.at("gradflow.000006"));
  EXPECT_TRUE(ends_with(go_on(8, other), 0, {"not those of output.data: conf.0004.", "branch: conf.0006."}));
  EXPECT_EQ(rows_of("plaquette"), 8U);
}

TEST_F(Rewinding, AFlippedBitInRunH5CostsOnlyItsSeries) {
  const double value = read_run_file(folder / "out/run.h5").series.at("kinetic_change").values.at(3);
  const std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
  flip_bit("out/run.h5", static_cast<std::int64_t>(read_file(folder / "out/run.h5").find(bytes)));
  EXPECT_TRUE(ends_with(go_on(8), 0, {"kinetic_change", "out/run.h5.damaged"}));
  EXPECT_EQ(rows_of("plaquette"), 8U);
  EXPECT_EQ(rows_of("kinetic_change"), 1U);
}

// Reading a folder fails as reading a file does when the disk or the network has a fault.
TEST_F(Rewinding, AFileThatCannotBeReadIsNotTakenForDamaged) {
  for (const std::string name : {"run.h5", "conf.save", "output.data"}) {
    fs::rename(folder / "out" / name, folder / name);
    fs::create_directory(folder / "out" / name);
    EXPECT_TRUE(ends_with(go_on(8), 1, {"out/" + name, "Is a directory"}));
    fs::remove(folder / "out" / name);
    fs::rename(folder / name, folder / "out" / name);
  }
  for (const auto& [name, content] : files("out")) EXPECT_EQ(occurrences(name, "damaged"), 0);
  EXPECT_TRUE(is_quiet(go_on(8)));
  expect_unbroken(gauge, "out", {tiny});
}

}  // namespace
}  // namespace trefoil::test
