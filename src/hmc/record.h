// What a trajectory reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solvers/solve.h"

namespace trefoil {

// Mean and maximum over the links of sum_a F_a^2.
struct ForceSize {
  double mean = 0;
  double max = 0;
};

struct MonomialRecord {
  std::string name;
  int level = 0;
  double action_change = 0;  // with its trace-log term
  SolverWork action;         // heat bath and final action
  SolverWork force;
  std::optional<ForceSize> force_size;          // on the start field, if asked for
  std::optional<SpectralRange> spectrum;        // rational monomials and corrections
  std::optional<SpectralRange> start_spectrum;  // the part of it that the heat bath saw
};

// Integrating back from the end point; the definitions are tmLQCD's.
struct Reversibility {
  double ddh = 0;
  double ddh_over_dh = 0;
  double ddh_over_h = 0;
  double ddu = 0;
};

struct TrajectoryRecord {
  std::int64_t number = 0;
  double plaquette = 0;  // after the accept step
  double rectangle = 0;
  double dh = 0;
  double kinetic_change = 0;
  bool accepted = false;
  bool thermalising = false;
  double seconds = 0;  // without the checks
  MonomialRecord gauge;
  std::vector<MonomialRecord> monomials;  // in the order of HmcSpec::monomials
  std::optional<Reversibility> reversibility;
};

}  // namespace trefoil
