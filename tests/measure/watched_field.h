// A field with its solver and monitors, for the tests of this folder.
#pragma once

#include <map>
#include <string>

#include "keys/yaml.h"
#include "measure/monitors.h"
#include "measure/registry.h"
#include "reference/transfer.h"
#include "solvers/quark_solver.h"

namespace trefoil::test {

constexpr std::array<double, 4> boundary_angles{0.2, 0, -0.4, 1};

inline Quark light_quark() { return {.name = "light", .kappa = 0.13, .csw = 1.2, .mu = 0.3, .rational = {}}; }

inline Quark heavy_quark() { return {"heavy", 0.14, 1.6, 0, true, 0.14, 0.15, RationalRange{8, 1e-3, 4}}; }

// `keys` is the section `monitor` of an input with these sea quarks.
inline MonitorList read_monitors(const std::string& keys, const Extents& size,
                                 const std::vector<Quark>& quarks) {
  MonitorList monitors;
  const HmcSpec hmc;
  SolverSettings solver;
  config::Node root = config::parse_yaml(keys, "monitors");
  config::label(root);
  monitor_keys(monitors, {size, quarks, hmc, solver}).read(root);
  return monitors;
}

struct WatchedField {
  explicit WatchedField(const reference::Links& host, const std::array<bool, 4>& self_halo = {},
                        const std::array<double, 4>& theta = boundary_angles)
      : lattice(reference::partition_for_ranks(host.size), self_halo),
        links(reference::to_device(lattice, host)),
        solver(links, theta) {}

  Monitors monitors(const std::string& keys, const RandomSettings& random = {}, std::int64_t first = 0) {
    return {read_monitors(keys, lattice.partition().global, quarks), random, first, links, solver};
  }

  Lattice lattice;
  GaugeField links;
  QuarkSolver solver;
  std::vector<Quark> quarks{light_quark(), heavy_quark()};
};

inline std::map<std::string, std::vector<double>> rows_of(const Measurement& measurement) {
  std::map<std::string, std::vector<double>> rows;
  for (const MeasuredRow& row : measurement.rows) rows[row.name] = row.values;
  return rows;
}

inline std::map<std::string, std::string> texts_of(const Measurement& measurement) {
  std::map<std::string, std::string> texts;
  for (const MeasuredText& text : measurement.texts) texts[text.file] += text.text;
  return texts;
}

}  // namespace trefoil::test
