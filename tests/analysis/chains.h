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

// One state of mass M on T = 16, with the PA that the Ward identity gives for a quark mass m.
inline std::string correlator_file(double pion, double quark) {
  std::string text;
  for (const int code : {1, 2, 6}) {
    for (int t = 0; t <= 8; ++t) {
      const double pa = 2 * quark * std::sinh(pion * (8 - t)) / std::sinh(pion);
      const double forward = code == 1 ? std::cosh(pion * (8 - t)) : pa;
      const double backward = code == 1 ? forward : -forward;
      text += fmt::format("{}  1  {}  {:.12e}  {:.12e}\n", code, t, forward, t % 8 == 0 ? 0 : backward);
    }
  }
  return text;
}

// t^2 E = 0.15 t, and W = 0.075 t, so t0 = w0 = 2.
inline std::string flow_file(std::optional<double> charge, int steps = 30, double step = 0.2) {
  std::string text = fmt::format("traj t P Eplaq Esym tsqEplaq tsqEsym Wsym{}\n", charge ? " Qsym" : "");
  for (int i = 0; i < steps; ++i) {
    const double t = (i + 0.5) * step;
    text += fmt::format("000000 {:f} 1 1 1 1 {:.12f} {:.12f} {}\n", t, 0.15 * t, 0.075 * t,
                        charge ? fmt::format("{} ", *charge) : "");
  }
  return text;
}

}  // namespace trefoil::test
