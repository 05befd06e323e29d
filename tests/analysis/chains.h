// Made-up chains with known properties, and a folder to put them in.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include "results/trajectory_table.h"
#include "support/scratch.h"

namespace trefoil::test {

struct RunFolder : Scratch {
  void write(const std::string& name, const std::string& text) const { std::ofstream(*this / name) << text; }
};

// Unit variance and autocorrelation `memory`^t, so tau_int = (1 + memory) / 2 (1 - memory).
inline History markov_noise(int length, double memory, unsigned seed, int spacing = 1) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  History history;
  double value = normal(engine);
  for (std::int64_t i = 0; i < length; ++i) {
    history.add(i * spacing, value);
    value = memory * value + std::sqrt(1 - memory * memory) * normal(engine);
  }
  return history;
}

// In equilibrium: dH is Gaussian with mean 0.08 and variance 0.16.
inline TrajectoryTable healthy_chain(int length, unsigned seed = 1) {
  const auto plaquette = markov_noise(length, 0.5, seed);
  const auto dh = markov_noise(length, 0, seed + 1000);
  TrajectoryTable table;
  for (int i = 0; i < length; ++i) {
    table.rows.push_back(
        {i, 0.6 + 1e-3 * plaquette.values[i], 0.08 + 0.4 * dh.values[i], {10, 100}, i % 7 != 3, 2.0, {}});
  }
  return table;
}

}  // namespace trefoil::test
