#include "results/monitor_files.h"

#include "analysis/chains.h"

namespace trefoil {
namespace {

TEST(MonitorFiles, AverageTheSourcesUnderTheNamesOfEveryVersion) {
  const test::RunFolder folder;
  folder.write("onlinemeas.000010", test::correlator_file(0.4, 0.03));
  for (const auto& [name, mass] : {std::pair{"onlinemeas.s000.000020", 0.01},
                                   {"onlinemeas.s001.000020", 0.05},
                                   {"onlinemeas.000030.s000", 0.02},
                                   {"onlinemeas.000030.s001", 0.04},
                                   {"onlinemeas.000040.t000", 0.0},
                                   {"onlinemeas.000040.t001", 0.06}}) {
    folder.write(name, test::correlator_file(0.4, mass));
  }
  const MonitorFiles files = read_monitor_files(folder.path());
  EXPECT_EQ(files.correlators.trajectories, (std::vector<std::int64_t>{10, 20, 30, 40}));
  for (const double pa : files.correlators.column(12).values)
    EXPECT_NEAR(pa, files.correlators.values[0][12], 1e-12);
  EXPECT_TRUE(files.notes.empty());
}

TEST(MonitorFiles, NeverMisreadACorrelatorThatIsCutShort) {
  const test::RunFolder folder;
  const std::string whole = test::correlator_file(0.4, 0.03);
  folder.write("onlinemeas.000000", whole);
  for (std::size_t length = 0; length < whole.size(); length += 7) {
    folder.write("onlinemeas.000001", whole.substr(0, length));
    const MonitorFiles files = read_monitor_files(folder.path());
    if (files.correlators.size() == 1) {
      EXPECT_FALSE(files.notes.empty()) << length;
    } else {
      EXPECT_EQ(files.correlators.values[1], files.correlators.values[0]) << length;
    }
  }
}

TEST(MonitorFiles, ReadTheOlderLayouts) {
  const test::RunFolder folder;
  folder.write("gradflow.000004", test::flow_file(std::nullopt));
  folder.write("phmc.data", "7 0.52 2.0e-02 9.0e-01 4.0e-02 4.0e+00\n");
  folder.write("return_check.data",
               "ddh = 1.0e-09, ddU= 3.0e-16\nddh = -2.0e-09 ddU= 3.0e-16 ddh/H = 1.0e-16\n"
               "00000002 ddh = -3.5e-12 ddh/dh = 5.0e-12 ddh/H = 1.0e-16 ddU= 3.0e-16\n");
  const MonitorFiles files = read_monitor_files(folder.path());
  EXPECT_NEAR(files.flows.at(4).energy.at(1), 0.045, 1e-12);
  EXPECT_TRUE(files.flows.at(4).charge.empty());
  const SpectrumHistory& spectrum = files.spectra.at(0);
  EXPECT_EQ(std::tuple(spectrum.lowest.at(7), spectrum.lower_bound.at(7), spectrum.upper_bound.at(7)),
            std::tuple(0.02, 0.01, 1.0));
  EXPECT_EQ(files.unnumbered_reversibility, (std::vector{1e-9, 2e-9}));
  EXPECT_EQ(files.reversibility.at(2), 3.5e-12);
  EXPECT_TRUE(files.notes.empty());
}

TEST(MonitorFiles, KeepWhatIsSoundAndNoteTheRest) {
  const test::RunFolder folder;
  const std::string row = " 1.9e-02 6.1e-01 9.5e-04 1.0e+00\n";
  folder.write("monomial-04.data", "-00000001" + row + "new job\n00000009 1.9e-0\n00000019" + row);
  folder.write("gradflow.000000", test::flow_file(1) + "000000 6.1 1 1");
  folder.write("gradflow.000001.gz", "");
  folder.write("gradflow.000002", "");
  const MonitorFiles files = read_monitor_files(folder.path());
  EXPECT_EQ(files.spectra.at(0).lowest.trajectories, (std::vector<std::int64_t>{-1, 19}));
  EXPECT_EQ(files.flows.at(0).times.size(), 30U);
  ASSERT_EQ(files.notes.size(), 3U);
  EXPECT_NE(files.notes[0].find("gradflow.000002"), std::string::npos);
  EXPECT_NE(files.notes[1].find("left out: 3."), std::string::npos);
  EXPECT_NE(files.notes[2].find("gradflow.000001.gz"), std::string::npos);
}

}  // namespace
}  // namespace trefoil
