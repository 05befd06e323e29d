// A chain that is killed again and again equals the unbroken one.
#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

#include "results/run_file.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Kills : public ChainTest, public testing::WithParamInterface<std::tuple<int, std::string>> {
 protected:
  // Waits for one of these moments, and then for a random part of what follows it.
  void wait_for_moment(Process& process, int kill) {
    const auto pause = [&](int most_microseconds) {
      std::this_thread::sleep_for(std::chrono::microseconds(random_() % most_microseconds));
    };
    const auto wait_for_file = [&](const std::string& name) {
      const int before = trajectories_in("out");
      process.wait_until(
          [&] { return std::filesystem::exists(folder / name) || trajectories_in("out") > before + 4; });
    };
    ASSERT_TRUE(process.wait_for_log(kill % 4 == 0 ? "back end" : ": plaquette")) << process.log();
    if (kill % 4 == 0) pause(60'000);  // starting, or rewinding
    if (kill % 4 == 1) wait_for_file("out/.conf.save.tmp");
    if (kill % 4 == 2) wait_for_file("out/.run.h5.tmp");
    pause(kill % 4 == 3 ? 200'000 : 2'000);
  }

  // A draft that is left over shows that the kill fell inside a write.
  bool has_new_draft() {
    const auto before = newest_draft_;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "out")) {
      if (entry.path().extension() == ".tmp")
        newest_draft_ = std::max(newest_draft_, entry.last_write_time());
    }
    return newest_draft_ != before;
  }

 private:
  std::mt19937 random_{2026};
  std::filesystem::file_time_type newest_draft_ = std::filesystem::file_time_type::min();
};

TEST_P(Kills, LoseNothing) {
  const auto& [ranks, generator] = GetParam();
  const Words settings{"run.generator=" + generator};
  const int kills = is_long_test() ? 100 : 6;
  std::filesystem::create_directory(folder / "out");
  int inside_writes = 0;
  for (int kill = 0; kill < kills; ++kill) {
    Process process(folder.path(), job(quarks, {"out", settings + Words{endless}, ranks}));
    wait_for_moment(process, kill);
    process.signal_ranks(SIGKILL);
    const Outcome outcome = process.finish();
    ASSERT_TRUE(ends_with(outcome, 128 + SIGKILL));
    EXPECT_EQ(occurrences(outcome.log, "warning out"), 0) << outcome.log;
    inside_writes += has_new_draft() ? 1 : 0;
    if (std::filesystem::exists(folder / "out/run.h5")) read_run_file(folder / "out/run.h5");
  }
  const int total = trajectories_in("out") + 2;
  ASSERT_TRUE(ends_with(run(quarks, {"out", settings + Words{length(total)}, ranks}), 0));
  EXPECT_EQ(trajectories_in("out"), total);
  expect_unbroken(quarks, "out", settings);
  fmt::print("{} kills, {} inside writes, {} trajectories\n", kills, inside_writes, total);
}

constexpr int most_ranks = TREFOIL_MPI != 0 ? 2 : 1;

INSTANTIATE_TEST_SUITE_P(Seeded, Kills,
                         testing::Combine(testing::Range(1, most_ranks + 1),
                                          testing::Values("philox", "ranlux")),
                         [](const auto& named) {
                           return fmt::format("{}_on_{}", std::get<1>(named.param), std::get<0>(named.param));
                         });

}  // namespace
}  // namespace trefoil::test
