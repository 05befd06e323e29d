#include "random/stream.h"

#include <gtest/gtest.h>

#include <map>
#include <numbers>
#include <set>

#include "base/errors.h"
#include "random/philox.h"
#include "random/uniforms.h"
#include "random/wall_source.h"
#include "reference/transfer.h"
#include "support/data.h"

namespace trefoil {
namespace {

using reference::partition_for_ranks;
using reference::to_host;

constexpr RandomSettings serial_777{Generator::ranlux, 777, 1};
constexpr RandomSettings parallel_777{Generator::ranlux, 777, 1, {2, 1, 2, 2}};
constexpr RandomSettings philox_777{Generator::philox, 777};

// All that one trajectory draws.
std::vector<double> trajectory_numbers(RandomStream& stream, const Lattice& lattice, std::int64_t number) {
  stream.begin_trajectory(number);
  Spinor eta(lattice, 2);
  MomentumField momenta(lattice);
  stream.gaussian(eta);
  stream.gaussian(momenta);
  std::vector<double> numbers = to_host(momenta);
  for (const auto z : to_host(eta, Parity::odd)) {
    if (z != 0.0) numbers.insert(numbers.end(), {z.real(), z.imag()});
  }
  numbers.push_back(stream.uniform());
  return numbers;
}

TEST(RandomStream, RanluxFieldsMatchTmlqcd) {
  const Lattice lattice(partition_for_ranks(reference::component_size));
  Spinor eta(lattice, 2);
  RandomStream(serial_777, 0).gaussian(eta);
  EXPECT_LT(reference::deviation(to_host(eta, Parity::odd), reference::component_odd_field("eta", 2)), 1e-13);

  MomentumField momenta(lattice);
  RandomStream({Generator::ranlux, 777 ^ 101, 1}, 101).gaussian(momenta);
  const reference::Algebra p = to_host(momenta);
  EXPECT_LT(
      reference::deviation({p.begin() + 24, p.begin() + 32}, test::component_list("momenta.first_link")),
      1e-13);
  EXPECT_LT(reference::deviation({p.end() - 16, p.end() - 8}, test::component_list("momenta.last_link")),
            1e-13);
}

TEST(RandomStream, BlocksHaveTmlqcdsSeeds) {
  EXPECT_EQ(serial_seed({Generator::ranlux, 314159, 1, {1, 1, 2, 2}}, 0, 3), 1610926892U);
  const RandomSettings wrapping{Generator::ranlux, 1500000236 ^ 237, 1, {2, 1, 1, 1}};
  EXPECT_EQ(serial_seed(wrapping, 237, 1), 426258412U);
  // Only the result is kept from being 0.
  const RandomSettings zero{Generator::ranlux, 5, 1, {2, 1, 1, 1}};
  EXPECT_EQ(serial_seed(zero, 5, 0), 1U);
  EXPECT_EQ(serial_seed(zero, 5, 1), 1073741823U);
}

// The blocks have odd extents and odd origins, and their borders are not those of our ranks.
TEST(RandomStream, EachBlockFillsItsOwnSitesInOrder) {
  const Extents size{4, 2, 12, 6};
  const Lattice lattice(partition_for_ranks(size));
  const auto first_of_pair = [](Ranlux& generator) {
    const double radius = std::sqrt(-std::log(1 - generator.next()));
    return radius * std::sin(2 * std::numbers::pi * generator.next());
  };
  for (const Extents& grid : {Extents{1, 1, 3, 2}, Extents{2, 2, 2, 2}, Extents{4, 1, 6, 3}}) {
    const RandomSettings settings{Generator::ranlux, 777, 2, grid};
    RandomStream stream(settings, 9);
    const double accept = stream.uniform();
    Spinor eta(lattice);
    stream.gaussian(eta);
    const reference::Quarks drawn = to_host(eta, Parity::odd);

    std::map<int, Ranlux> generators;
    const Extents block = Partition{size, grid}.local();
    const auto z_fastest = [](const Extents& e) { return Extents{e[2], e[1], e[0], e[3]}; };
    for (int place = 0; place < volume(size); ++place) {
      const Extents x = z_fastest(coordinates(place, z_fastest(size)));
      if ((x[0] + x[1] + x[2] + x[3]) % 2 == 0) continue;
      const Extents corner{x[0] / block[0], x[1] / block[1], x[2] / block[2], x[3] / block[3]};
      const auto number = static_cast<int>(lexicographic(z_fastest(corner), z_fastest(grid)));
      if (!generators.contains(number)) {
        generators.emplace(number, Ranlux::ranlxd(2, serial_seed(settings, 9, number)));
        EXPECT_EQ(generators.at(number).next() == accept, number == 0);
      }
      Ranlux& generator = generators.at(number);
      ASSERT_NEAR(drawn[12 * lexicographic(x, size)].real(), first_of_pair(generator), 1e-13) << place;
      generator.skip(22);
    }
  }
}

TEST(RandomStream, ContinuesFromItsSavedStateOnAnyGrid) {
  const Lattice whole(Partition{{2, 2, 4, 4}});
  const Lattice divided(partition_for_ranks({2, 2, 4, 4}));
  for (const RandomSettings& settings : {serial_777, parallel_777, philox_777}) {
    RandomStream stream(settings, 5);
    const auto first = trajectory_numbers(stream, whole, 5);
    RandomStream resumed(settings, 5);
    resumed.restore(stream.save());
    const auto second = trajectory_numbers(stream, whole, 6);
    EXPECT_TRUE(trajectory_numbers(resumed, divided, 6) == second);
    std::set<double> distinct(first.begin(), first.end());
    distinct.insert(second.begin(), second.end());
    EXPECT_EQ(distinct.size(), 2 * first.size());
  }
}

TEST(RandomStream, RefusesAnotherStreamsState) {
  RandomStream stream(serial_777, 0);
  EXPECT_THROW(stream.restore(RandomStream(philox_777, 0).save()), InputError);
  EXPECT_THROW(stream.restore(RandomStream(serial_777, 1).save()), InputError);
  EXPECT_THROW(stream.restore(RandomStream(parallel_777, 0).save()), InputError);
  EXPECT_THROW(stream.restore(stream.save() + "x"), IoError);
}

TEST(RandomStream, PhiloxHasTheMomentsOfItsDistributions) {
  const Lattice lattice(partition_for_ranks({4, 6, 8, 8}));
  RandomStream stream(philox_777, 0);
  const auto expect_mean = [](const auto& values, auto function, double mean, double variance) {
    double sum = 0;
    for (const auto& value : values) sum += function(value);
    const auto count = static_cast<double>(values.size());
    EXPECT_NEAR(sum / count, mean, 4 * std::sqrt(variance / count));
  };
  MomentumField momenta(lattice);
  stream.gaussian(momenta);
  expect_mean(
      to_host(momenta), [](double p) { return p; }, 0, 1);
  expect_mean(
      to_host(momenta), [](double p) { return p * p; }, 1, 2);
  expect_mean(
      to_host(momenta), [](double p) { return p * p * p * p; }, 3, 96);

  // The Haar measure counts the singlets in products of the fundamental representation.
  GaugeField links(lattice);
  stream.hot_start(links);
  const auto matrices = to_host(links).matrices;
  expect_mean(
      matrices, [](const auto& u) { return trace(u).real(); }, 0, 0.5);
  expect_mean(
      matrices, [](const auto& u) { return std::norm(trace(u)); }, 1, 1);
  expect_mean(
      matrices, [](const auto& u) { return std::pow(trace(u), 3).real(); }, 1, 4.5);
}

TEST(Philox, GivesItsPublishedVector) {
  // Random123's known answer for a zero counter and key.
  const UniformPair pair = PhiloxDraw{0, 0, 0, Purpose::hot_start}(0, 0);
  EXPECT_EQ(pair[0], 0x1p-53 * (0x6627e8d5e169c58dULL >> 11));
  EXPECT_EQ(pair[1], 0x1p-53 * (0xbc57ac4c9b00dbd8ULL >> 11));
}

TEST(Philox, EveryArgumentCountsAtTheCornersOfAHugeLattice) {
  const Extents size{192, 192, 192, 384};
  const Geometry last_block = make_geometry({size, {4, 4, 4, 8}, 511});
  ASSERT_EQ(last_block.global_index({47, 47, 47, 47}), volume(size) - 1);
  std::vector<std::int64_t> sites{std::int64_t{1} << 31, std::int64_t{1} << 32};
  for (int corner = 0; corner < 16; ++corner) {
    Extents x = coordinates(corner, {2, 2, 2, 2});
    for (int mu = 0; mu < 4; ++mu) x[mu] *= size[mu] - 1;
    sites.push_back(lexicographic(x, size));
  }
  constexpr std::int64_t beyond_32_bits = std::int64_t{1} << 32;
  const std::vector<PhiloxDraw> draws{
      {1, 0, 0, Purpose::momenta}, {1 + beyond_32_bits, 0, 0, Purpose::momenta},
      {1, 1, 0, Purpose::momenta}, {1, beyond_32_bits, 0, Purpose::momenta},
      {1, 0, 1, Purpose::momenta}, {1, 0, 0, Purpose::accept}};
  std::set<UniformPair> distinct;
  for (const PhiloxDraw& draw : draws) {
    for (const std::int64_t site : sites) {
      for (int pair = 0; pair < 24; ++pair) distinct.insert(draw(site, pair));
    }
  }
  EXPECT_EQ(distinct.size(), draws.size() * sites.size() * 24);
}

TEST(WallSource, FillsOneSliceWithTheFourPhases) {
  const Extents size{2, 2, 4, 8};
  const Lattice lattice(partition_for_ranks(size));
  Spinor even(lattice, {.parity = Parity::even});
  Spinor odd(lattice);
  for (const RandomSettings& settings : {serial_777, philox_777}) {
    for (const Wall& wall : {Wall{7, 1, time_direction, 5}, Wall{1000000, 0, 2, 3}}) {
      wall_source(even, odd, settings, wall);
      const reference::Quarks on_even = to_host(even, Parity::even);
      const reference::Quarks on_odd = to_host(odd, Parity::odd);
      std::set<std::pair<double, double>> phases;
      for (int k = 0; k < 12 * volume(size); ++k) {
        const auto z = on_even[k] + on_odd[k];
        EXPECT_NEAR(std::norm(z), coordinates(k / 12, size)[wall.direction] == wall.slice ? 1 : 0, 1e-15);
        if (z != 0.0) phases.emplace(z.real(), z.imag());
      }
      EXPECT_EQ(phases.size(), 4);
    }
  }
}

}  // namespace
}  // namespace trefoil
