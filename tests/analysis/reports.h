// Made-up folders with known physics, and questions to their reports.
#pragma once

#include <algorithm>

#include "analysis/chains.h"
#include "analysis/ensemble/report.h"
#include "base/errors.h"

namespace trefoil::test {

inline Quark twisted_quark(double kappa, double mu = 0.01) {
  Quark quark;
  quark.name = "light";
  quark.kappa = kappa;
  quark.mu = mu;
  return quark;
}

// With all trajectories in the means.
inline analysis::ChainData healthy_folder(int length = 400, unsigned seed = 1, double kappa = 0.14) {
  analysis::ChainData folder;
  folder.name = fmt::format("chain{}", seed);
  folder.given.cut = 0;
  folder.table = healthy_chain(length, seed);
  folder.details.physics = Physics{{8, 8, 8, 16}, {0, 0, 0, 1}, GaugeAction{1.9}, {twisted_quark(kappa)}};
  return folder;
}

// On the distances 0 to T/2.
inline std::vector<double> one_state(double mass, double amplitude, int extent = 16) {
  std::vector<double> correlator;
  for (int d = 0; d <= extent / 2; ++d) {
    correlator.push_back(amplitude * (std::exp(-mass * d) + std::exp(-mass * (extent - d))));
  }
  return correlator;
}

// A pion of mass 0.4 and amplitude 2, with this PCAC mass on each trajectory.
inline QuarkSeries pion_series(const Quark& quark, const History& pcac_masses) {
  QuarkSeries series{{.quarks = {quark}}, {}};
  for (std::size_t i = 0; i < pcac_masses.size(); ++i) {
    std::vector<double> row = one_state(0.4, 2);
    for (int d = 0; d <= 8; ++d) {
      row.push_back(2 * pcac_masses.values[i] * row[d] * std::tanh(0.4 * (8 - d)) / std::sinh(0.4));
    }
    series.samples.add(pcac_masses.trajectories[i], row);
  }
  return series;
}

inline History scattered(double mean, double width, unsigned seed, int length = 400) {
  History history = markov_noise(length, 0.3, seed);
  for (double& value : history.values) value = mean + width * value;
  return history;
}

inline analysis::Estimate result(const analysis::Report& report, const std::string& key) {
  const analysis::Result* found = report.summaries.front().find(key);
  if (found == nullptr) throw std::runtime_error("no " + key + " in\n" + report_text(report));
  return found->estimate;
}

inline testing::AssertionResult finds(const analysis::Report& report, analysis::Status status,
                                      const std::string& topic, const std::string& phrase = "") {
  const bool found = std::ranges::any_of(report.findings, [&](const analysis::Finding& finding) {
    return finding.status == status && finding.topic == topic &&
           finding.text.find(phrase) != std::string::npos;
  });
  return (found ? testing::AssertionSuccess() : testing::AssertionFailure()) << report_text(report);
}

inline std::string refusal_of(std::vector<analysis::ChainData> folders,
                              const analysis::ReportOptions& options = {}) {
  try {
    make_report(std::move(folders), options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace trefoil::test
