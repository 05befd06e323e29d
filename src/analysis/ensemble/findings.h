// Answers, in words, to what the keeper of an ensemble asks each day.
#pragma once

#include "analysis/ensemble/summary.h"

namespace trefoil::analysis {

// Whether a finding says which one it is about, as it must when the report has several.
struct Naming {
  bool chain = false;
  bool ensemble = false;
};

Findings examine(const Ensemble& ensemble, const Summary& summary, Naming names);

// Its part about the algorithm: acceptance, exactness, stability, rational ranges, reversibility and speed.
Findings examine_algorithm(const Replica& chain);

}  // namespace trefoil::analysis
