#include "results/run_file.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "io/file.h"
#include "io/hdf5_file.h"
#include "support/data.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

using Numbers = std::vector<double>;
using Trajectories = std::vector<std::int64_t>;

class RunFileTest : public testing::Test {
 protected:
  void add_row(const std::string& name, std::int64_t trajectory, const Numbers& row) const {
    RunFileUpdate update;
    update.add(name, trajectory, row);
    update.apply(path);
  }

  Scratch folder;
  std::filesystem::path path = folder / "run.h5";
};

TEST_F(RunFileTest, RowsOfAnotherLengthEndInNan) {
  add_row("flow/t", 0, {1, 2});
  add_row("flow/t", 1, {3, 4, 5});
  add_row("flow/t", 2, {6});
  Series series = read_run_file(path).series.at("flow/t");
  std::ranges::replace_if(
      series.values, [](double x) { return std::isnan(x); }, -1);
  EXPECT_EQ(series.width, 3U);
  EXPECT_EQ(series.values, (Numbers{1, 2, -1, 3, 4, 5, 6, -1, -1}));
}

TEST_F(RunFileTest, RewindingDropsWhatLaterTrajectoriesAdded) {
  for (int n = 0; n < 4; ++n) {
    add_row("spectrum/a", n - 1, {1.0 * n});
    add_row("spectrum_like", n, {1.0 * n});
    add_row("value", n, {1.0 * n, 1});
  }
  add_row("late", 3, {1});
  rewind_run_file(path, 2);
  add_row("value", 2, {7});
  const RunFile file = read_run_file(path);
  EXPECT_EQ(file.series.at("spectrum/a").trajectories, (Trajectories{-1, 0}));
  EXPECT_EQ(file.series.at("spectrum_like").trajectories, (Trajectories{0, 1}));
  EXPECT_EQ(file.series.at("value").trajectories, (Trajectories{0, 1, 2}));
  EXPECT_EQ(file.series.at("value").row(2)[0], 7);
  EXPECT_TRUE(std::isnan(file.series.at("value").row(2)[1]));
  EXPECT_FALSE(file.series.contains("late"));
}

TEST_F(RunFileTest, AJobIsReplacedWhenItEnds) {
  JobRecord job{5, std::string(100'000, 'x'), "version", "hardware", "now", "", {}, ""};
  RunFileUpdate update;
  update.set_job(0, job);
  update.apply(path);
  job.profile = {{"job", 0, 1, 2.5, 0}, {"upload", 1, 3, 0.5, 1LL << 40}};
  update.set_job(0, job);
  update.apply(path);
  const RunFile file = read_run_file(path);
  ASSERT_EQ(file.jobs.size(), 1U);
  EXPECT_EQ(file.jobs[0].input, job.input);
  EXPECT_EQ(file.jobs[0].profile.at(1).name, "upload");
  EXPECT_EQ(file.jobs[0].profile.at(1).transferred_bytes, 1LL << 40);
}

TEST_F(RunFileTest, RowsGoToTheirPlaceAndReplaceTheirLike) {
  for (const int n : {4, 0, 2, 6}) add_row("a", n, {1.0 * n, 1});
  add_row("a", 2, {7, 7});
  const Series series = read_run_file(path).series.at("a");
  EXPECT_EQ(series.trajectories, (Trajectories{0, 2, 4, 6}));
  EXPECT_EQ(series.values, (Numbers{0, 1, 7, 7, 4, 1, 6, 1}));
}

TEST_F(RunFileTest, AFlippedBitIsNoticedOrChangesNothing) {
  RunFileUpdate update;
  for (int n = 0; n < 300; ++n) update.add("a", n, n + 0.1);
  update.set_job(0, {5, "the input", "version", "hardware", "now", "", {}, ""});
  update.apply(path);
  const Series sound = read_run_file(path).series.at("a");
  const std::string bytes = read_file(path);
  // Every byte at the head of the chunks' indices, which have no checksum, and a sample of the others.
  for (std::size_t at = 0; at < bytes.size(); at += at - bytes.rfind("TREE", at) < 110 ? 1 : 23) {
    std::string damaged = bytes;
    damaged[at] ^= 2;
    write_file(path, damaged);
    try {
      const RunFile file = read_run_file(path);
      EXPECT_TRUE(file.series.at("a").trajectories == sound.trajectories) << at;
      EXPECT_TRUE(file.series.at("a").values == sound.values) << at;
      EXPECT_EQ(file.jobs.at(0).input, "the input") << at;
    } catch (const IoError&) {  // noticed
    }
  }
}

TEST_F(RunFileTest, ASeriesOfRelease01GainsChecksumsAsItGrows) {
  std::filesystem::copy(data_path("releases/0.1/philox/out/run.h5"), path);
  Numbers values = read_run_file(path).series.at("kinetic_change").values;
  RunFileUpdate update;
  update.add("kinetic_change", 3, values.emplace_back(0.5));
  update.apply(path);
  EXPECT_EQ(read_run_file(path).series.at("kinetic_change").values, values);
  std::string bytes = read_file(path);
  bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(values.data()), 8 * values.size()))) ^=
      1;
  write_file(path, bytes);
  EXPECT_THROW(read_run_file(path), IoError);
}

TEST_F(RunFileTest, AReaderKeepsItsViewWhileTheFileGrows) {
  add_row("a", 0, {1});
  const Hdf5File reader(path, Hdf5File::Mode::read);
  add_row("a", 1, {2});
  EXPECT_EQ(reader.read<double>("series/a/value"), Numbers{1});
  EXPECT_EQ(read_run_file(path).series.at("a").values, (Numbers{1, 2}));
}

TEST_F(RunFileTest, ADamagedGroupIsNotTakenForAMissingOne) {
  add_row("flow/energy", 0, {1});
  EXPECT_FALSE(Hdf5File(path, Hdf5File::Mode::read).has("jobs/0000/profile"));
  std::string bytes = read_file(path);
  bytes.at(bytes.find("energy")) = 'E';
  write_file(path, bytes);
  EXPECT_THROW(Hdf5File(path, Hdf5File::Mode::read).has("series/flow/energy/value"), IoError);
}

TEST_F(RunFileTest, ALaterLayoutIsRefused) {
  Hdf5File(path, Hdf5File::Mode::create).set("format_version", run_file_version + 1);
  EXPECT_THROW(read_run_file(path), InputError);
  EXPECT_THROW(rewind_run_file(path, 0), InputError);
}

}  // namespace
}  // namespace trefoil::test
