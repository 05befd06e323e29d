// The means of an ensemble, after the thermalisation cuts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/ensemble/ensemble.h"
#include "analysis/observables/masses.h"
#include "analysis/observables/scales.h"

namespace trefoil::analysis {

struct ReportOptions {
  std::optional<Plateau> plateau{};
  std::optional<Plateau> d_plateau{};  // of the D meson in the unitary matrix
  std::optional<int> extent{};         // L, for folders that do not say
};

struct Result {
  std::string key;  // as printed on the terminal
  std::string label;
  Derived derived;
  Estimate estimate;
  bool is_slow = false;  // is tested for drift, and for the agreement of replicas
  std::optional<FitQuality> fit{};

  std::string mean() const { return with_error(estimate.value, estimate.error); }
  std::string tau_int() const;
};

// What each distance gives, beside the result from the plateau.
struct PlateauCurve {
  std::string key;  // of the result
  std::string title;
  Plateau plateau;
  std::vector<std::pair<int, Estimate>> points;
};

struct PcacMass {
  std::string key;  // of the result
  Quark valence;
  double sea_kappa = 0;  // that of the target, if it is reweighted
  bool is_reweighted = false;
};

// An observable is absent if it was not measured after the cut, or if the data do not define it.
struct Summary {
  std::vector<Result> results;  // in the order in which they are shown
  std::vector<PlateauCurve> curves;
  std::vector<PcacMass> pcac_masses;
  double sea_kappa = 0;
  std::optional<Plateau> plateau;
  CommonFlow flow;
  Findings findings;

  const Result* find(const std::string& key) const;
};

// Throws an InputError if a plateau does not fit the lattice.
Summary summarise(const Ensemble& ensemble, const ReportOptions& options);

}  // namespace trefoil::analysis
