// Imports tmLQCD's inputs, runs them, and compares every output with tmLQCD's.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/configuration.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// Words that are not numbers must be equal.
void expect_close(const std::string& ours, const std::string& theirs, Tolerance tolerance) {
  if (ours == theirs) return;
  const double expected = std::stod(theirs);
  EXPECT_NEAR(std::stod(ours), expected, tolerance.absolute + tolerance.relative * std::abs(expected));
}

std::vector<Words> table_of(const std::filesystem::path& file) {
  std::vector<Words> table;
  for (const std::string& line : lines_of(read_file(file))) {
    if (line.starts_with("# trajectory")) continue;
    std::ranges::replace(table.emplace_back(words_of(line)), std::string("GAUGE"), std::string("gauge"));
  }
  return table;
}

class ReferenceRun : public ChainTest, public testing::WithParamInterface<std::string> {
 protected:
  void compare_output_row(const Words& ours, const Words& theirs) {
    expect_close(ours[1], theirs[1], {1e-11});
    expect_close(ours[2], theirs[2], {1e-9});
    expect_close(ours[3], theirs[3], {0, 2e-6});
    const bool has_rectangle = theirs.size() % 2 == 1;
    const std::size_t accepted = theirs.size() - (has_rectangle ? 3 : 2);
    EXPECT_EQ(ours[accepted], theirs[accepted]);
    if (has_rectangle) expect_close(ours.back(), theirs.back(), {0, 2e-6});
    worst_plaquette_ = std::max(worst_plaquette_, std::abs(std::stod(ours[1]) - std::stod(theirs[1])));
    worst_dh_ = std::max(worst_dh_, std::abs(std::stod(ours[2]) - std::stod(theirs[2])));
  }

  static Tolerance tolerance_for(const std::string& name, const std::vector<Words>& theirs) {
    if (name.starts_with("onlinemeas") || name.starts_with("pionnormcorrelator")) {
      return {1e-7 * std::abs(std::stod(theirs[0][3])), 2e-6};
    }
    if (name == "forces.txt") return {0, 2e-6};
    if (name == "pion_norm.data") return {0, 1e-6};
    return name.starts_with("monomial-") ? Tolerance{0, 1e-4} : Tolerance{1e-8};
  }

  void compare_text(const std::string& name) {
    const std::vector<Words> ours = table_of(folder / "out" / name);
    const std::vector<Words> theirs = table_of(expected_ / name);
    ASSERT_EQ(ours.size(), theirs.size()) << name;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, row {}", name, i));
      ASSERT_EQ(ours[i].size(), theirs[i].size());
      EXPECT_EQ(ours[i][0], theirs[i][0]);
      if (name == "output.data") {
        compare_output_row(ours[i], theirs[i]);
      } else if (name == "return_check.data") {  // rounding noise
        EXPECT_LT(std::abs(std::stod(ours[i][3])), 1e-8);
        EXPECT_LT(std::stod(ours[i].back()), 1e-12);
      } else {
        for (std::size_t j = 1; j < ours[i].size(); ++j) {
          expect_close(ours[i][j], theirs[i][j], tolerance_for(name, theirs));
        }
      }
    }
  }

  void compare_final_field() const {
    const IoGroup io;
    const FieldHeader header = read_ildg_header(expected_ / "conf.save");
    std::vector<double> ours(volume(header.size) * reals_per_site);
    std::vector<double> theirs(ours.size());
    read_configuration(io, folder / "out/conf.save", {header.size}, ours);
    read_configuration(io, expected_ / "conf.save", {header.size}, theirs);
    double worst = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) worst = std::max(worst, std::abs(ours[i] - theirs[i]));
    EXPECT_LT(worst, header.storage.precision == 32 ? 2e-7 : 1e-7);
  }

  static std::set<std::string> text_files(const std::filesystem::path& path) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with("conf.") && !name.starts_with("trefoil.") && name != "run.h5") names.insert(name);
    }
    return names;
  }

  void compare_all() {
    ASSERT_EQ(text_files(folder / "out"), text_files(expected_));
    for (const std::string& name : text_files(expected_)) compare_text(name);
    if (std::filesystem::exists(expected_ / "conf.save")) compare_final_field();
    fmt::print("{}: plaquette within {:.1e}, dH within {:.1e}\n", GetParam(), worst_plaquette_, worst_dh_);
  }

  void run_and_compare(const Words& settings, const Words& phrases, int our_ranks = 1) {
    std::filesystem::copy(expected_.parent_path(), folder.path());
    const Words their_ranks = std::filesystem::exists(folder / "ranks")
                                  ? words_of("--ranks " + read_file(folder / "ranks"))
                                  : Words{};
    const Outcome imported = trefoil(Words{"import", "hmc.input"} + their_ranks);
    ASSERT_TRUE(ends_with(imported, 0));
    write_file(folder / "run.yaml", imported.output);
    ASSERT_TRUE(ends_with(run("run.yaml", {"out", settings, our_ranks}), 0, phrases));
    compare_all();
  }

 private:
  std::filesystem::path expected_ = std::filesystem::absolute(data_path("runs/" + GetParam() + "/expected"));
  double worst_plaquette_ = 0;
  double worst_dh_ = 0;
};

TEST_P(ReferenceRun, GivesTheOutputsOfTmlqcd) { run_and_compare({}, {}); }

// The inner iterations of the GPU's default. Every solve still ends on its residual in double precision.
using ReferenceRunIn16Bits = ReferenceRun;
TEST_P(ReferenceRunIn16Bits, GivesTheOutputsOfTmlqcd) { run_and_compare({"solver.precision=half"}, {}); }

using ReferenceRunByMultigrid = ReferenceRun;
TEST_P(ReferenceRunByMultigrid, GivesTheOutputsOfTmlqcd) {
  run_and_compare({"solver.method=multigrid"}, {"multigrid: blocks"});
}

// tmLQCD ran these on several ranks, each with its own stream. Our own ranks must not matter.
using ParallelReferenceRun = ReferenceRun;
TEST_P(ParallelReferenceRun, GivesTheOutputsOfTmlqcd) { run_and_compare({}, {}); }
#if TREFOIL_MPI
TEST_P(ParallelReferenceRun, GivesThemOn2Ranks) { run_and_compare({}, {}, 2); }
TEST_P(ParallelReferenceRun, GivesThemOn4Ranks) { run_and_compare({}, {}, 4); }
#endif

const Words runs_with_quarks{"tm-det-detratio", "tm-theta-measurements", "nf2-clover-hasenbusch", "nf211-hot",
                             "nf211-stored",    "nf21-cloverrat",        "tm211-ndrat-mixed"};

std::string name_of_run(const testing::TestParamInfo<std::string>& run) {
  std::string name = run.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(All, ReferenceRun,
                         testing::ValuesIn(Words{"gauge-wilson", "gauge-iwasaki-noncubic"} +
                                           runs_with_quarks),
                         name_of_run);
INSTANTIATE_TEST_SUITE_P(All, ParallelReferenceRun, testing::Values("nf2-continue-x", "nf211-hot-tz"),
                         name_of_run);
INSTANTIATE_TEST_SUITE_P(Some, ReferenceRunIn16Bits,
                         testing::ValuesIn(is_long_test() ? runs_with_quarks : Words{"nf211-stored"}),
                         name_of_run);
INSTANTIATE_TEST_SUITE_P(Some, ReferenceRunByMultigrid,
                         testing::ValuesIn(is_long_test() ? runs_with_quarks : Words{"tm-det-detratio"}),
                         name_of_run);

}  // namespace
}  // namespace trefoil::test
