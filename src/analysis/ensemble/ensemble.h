// Chains of equal physics are the replicas of one ensemble.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/ensemble/chain.h"

namespace trefoil::analysis {

struct Replica : ChainData {
  std::int64_t cut = 0;  // trajectories numbered below it are left out
  std::int64_t suggested_cut = 0;
};

// One measurement with one choice of quarks, in all replicas.
struct CommonSeries {
  SeriesSettings settings;
  std::vector<Samples> replicas;  // with the trajectories before the cut
  std::string suffix;             // "@2" for the second settings under one name

  // "mesons/kaon/mass", but just "pion_mass" for the correlators without a name.
  std::string key(const std::string& observable) const;
};

struct Ensemble {
  std::vector<Replica> replicas;
  std::optional<Physics> physics;
  Quark light;  // the lightest sea quark; what neither a folder nor the command line says is NaN
  std::vector<CommonSeries> series;
  Findings findings;

  std::string name() const;
  std::vector<History> after_cuts(std::vector<History> histories) const;
  std::vector<Samples> after_cuts(std::vector<Samples> samples) const;
};

// One ensemble for each kappa, ascending. Throws an InputError that names any other difference in the
// physics, or a cut that leaves nothing.
std::vector<Ensemble> sort_into_ensembles(std::vector<ChainData> folders);

}  // namespace trefoil::analysis
