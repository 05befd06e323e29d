// The exact values of tests/data/measurements, and the keys of its monitors.
#include <gtest/gtest.h>

#include "base/errors.h"
#include "dirac/quark_keys.h"
#include "measure/watched_field.h"
#include "support/data.h"

namespace trefoil {
namespace {

config::Node measurement_file(const std::string& name) {
  return config::parse_yaml(test::read_bytes(test::data_path("measurements/" + name)), name);
}

TEST(ReferenceValues, AreMetByReweightingMesonsAndLowModes) {
  const config::Node input = measurement_file("measure.yaml");
  test::WatchedField field(reference::stored_links("measurements/field.ildg", {4, 4, 4, 4}), {},
                           {0, 0, 0, 1});
  field.quarks.clear();
  const config::SharedCouplings none;
  config::quark_table(field.quarks, none).read(*input.find("action")->find("quarks"));
  const auto rows = test::rows_of(
      field.monitors(config::yaml_line(*input.find("monitor")), {Generator::philox, 11}).on_stored_field(0));
  const config::Node expected = measurement_file("expected.json");
  ASSERT_EQ(expected.children.size(), 10);
  for (const config::Node& series : expected.children) {
    const std::vector<double>& found = rows.at(series.key);
    if (series.key.ends_with("/log_weight")) {
      const double error =
          std::stod(expected.find(series.key.substr(0, series.key.rfind('/')) + "/error")->text);
      EXPECT_NEAR(found.at(0), std::stod(series.text), 4 * error) << series.key;
    } else if (series.key.ends_with("/error")) {
      EXPECT_NEAR(found.at(0) / std::stod(series.text), 1, 0.3) << series.key;
    } else {
      ASSERT_EQ(found.size(), series.children.size()) << series.key;
      for (std::size_t i = 0; i < found.size(); ++i)
        EXPECT_NEAR(found[i], std::stod(series.children[i].text), 1e-9 * std::abs(found[0]))
            << series.key << ", " << i;
    }
  }
}

TEST(MonitorKeys, NameTheCauseOfARefusal) {
  for (const auto& [keys, cause] : std::vector<std::pair<const char*, const char*>>{
           {"mesons: {quarks: [light, light], source: {point: [0, 4, 0, 0]}}",
            "y = 4 is outside the lattice"},
           {"mesons: {quarks: [light, light], source: {point: [0, -1, 0, 0]}}", "is outside the lattice"},
           {"mesons: {quarks: [light, light], source: {wall: 8}}", "t = 8 is outside the lattice"},
           {"mesons: {quarks: [light, light], source: {}}", "either 'point' or 'wall'"},
           {"mesons: {quarks: [light, light], source: {point: [0, 0, 0, 0]}, samples: 2}", "no samples"},
           {"mesons: {quarks: [light, charm]}", "no quark 'charm'"},
           {"mesons: {quarks: [heavy, heavy]}", "only one of the two"},
           {"mesons: {quarks: [light, {kappa: 0.1, mu: 0.1, mu_sigma: 0.2}]}", "a doublet has mu_sigma"},
           {"mesons: [{quarks: [light, heavy]}, {quarks: [light, heavy], samples: 2}]", "its own 'name'"},
           {"reweighting: {to: {lihgt: {mu: 0.1}}}", "did you mean 'light'"},
           {"reweighting: {to: {heavy: {mu: 0.1}}}", "has no mu"},
           {"reweighting: {to: {light: {mu_delta: 0.1}}}", "only a non-degenerate doublet"},
           {"reweighting: {to: {}}", "at least one sea quark"},
           {"low_modes: {quark: strange}", "no quark 'strange'"},
           {"low_modes: {quark: light, count: 1000}", "only 768 eigenvalues"}}) {
    try {
      test::read_monitors(keys, {2, 4, 2, 8}, {test::light_quark(), test::heavy_quark()});
      ADD_FAILURE() << keys << " was accepted";
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace trefoil
