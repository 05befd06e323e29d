// The critical kappa, from a line through the PCAC masses: m = a + b / (2 kappa).
#pragma once

#include <optional>
#include <vector>

#include "analysis/ensemble/summary.h"

namespace trefoil::analysis {

struct ScanPoint {
  double kappa = 0;
  Result mass;
  std::size_t ensemble = 0;  // points of one ensemble are correlated
  bool is_reweighted = false;
};

struct Scan {
  std::vector<ScanPoint> points;  // by kappa
  double intercept = 0;
  Estimate slope;
  std::optional<Estimate> critical_kappa;
  double next_kappa = 0;  // the critical one, to the digits that mean something
  double chi_squared = 0;
};

// The points are the ensembles and the targets of their reweightings. If these have only one kappa, they are
// the valence quarks of the one ensemble. Nothing without two kappas.
std::optional<Scan> fit_scan(std::span<const Summary> ensembles, Findings& findings);

}  // namespace trefoil::analysis
