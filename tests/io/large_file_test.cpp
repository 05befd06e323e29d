// Needs 5 GB of memory and of disk: TREFOIL_TEST_LONG=1 [mpirun -n 2] test_io --gtest_filter='Large*'
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "communication/ranks.h"
#include "io/configuration.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

// A diagonal link that differs on every link of the lattice.
void mark_link(std::span<double> link, std::int64_t number) {
  const double sine = 1e-9 * static_cast<double>(number);
  std::ranges::fill(link, 0);
  link[0] = link[8] = std::sqrt(1 - sine * sine);
  link[1] = sine;
  link[9] = -sine;
  link[16] = 1;
}

TEST(LargeFile, OfOver4GigabytesComesBackWhole) {
  if (std::getenv("TREFOIL_TEST_LONG") == nullptr) GTEST_SKIP() << "set TREFOIL_TEST_LONG";
  const Partition partition{{48, 48, 48, 72}, {1, 1, ranks::count(), 1}, ranks::rank()};
  const Scratch folder;
  std::string path = folder / "conf";
  ranks::broadcast(path);
  const std::int64_t count = 4 * volume(partition.local());
  std::vector<double> links(count * reals_per_link);
  const auto link = [&](std::int64_t i) {
    return std::span(links).subspan(i * reals_per_link, reals_per_link);
  };
  const auto number = [&](std::int64_t i) { return 4 * file_position(partition, i / 4) + i % 4; };
  for (std::int64_t i = 0; i < count; ++i) mark_link(link(i), number(i));

  const IoGroup io;
  write_configuration(io, path, partition, links, 64, {});
  EXPECT_GT(std::filesystem::file_size(path), 1ULL << 32);
  std::ranges::fill(links, 0);
  read_configuration(io, path, partition, links);
  std::array<double, reals_per_link> expected{};
  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    mark_link(expected, number(i));
    wrong += std::ranges::equal(link(i), expected) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace trefoil::test
