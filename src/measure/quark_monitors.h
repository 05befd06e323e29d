// The monitors that need a Dirac operator. Each adds to a measurement, for its trajectory.
#pragma once

#include <span>

#include "measure/measurement.h"
#include "measure/parameters.h"
#include "random/wall_source.h"
#include "solvers/quark_solver.h"

namespace trefoil {

// Sums over the slices across the source's direction, by their distance from it, in tmLQCD's normalisation.
struct Correlators {
  std::vector<double> pp;
  std::vector<double> pa;
  std::vector<double> p4;
};

Correlators contract(const FullSpinor& propagator, const Wall& source);

class QuarkMonitors {
 public:
  QuarkMonitors(const Lattice& lattice, QuarkSolver& solver, const RandomSettings& random)
      : lattice_(&lattice), solver_(&solver), random_(random) {}

  void correlators(Measurement& out, const CorrelatorMonitor& settings, std::span<const Wall> sources) const;
  void pion_norm(Measurement& out, const PionNormMonitor& settings, const Wall& source) const;
  // Series of one quark share a Lanczos process.
  void spectra(Measurement& out, std::span<const SpectrumSeries> due) const;

 private:
  Correlators from_wall(const Quark& quark, const SolverSettings& settings, const Wall& wall) const;
  SpectralRange spectrum(const Quark& quark) const;

  const Lattice* lattice_;
  QuarkSolver* solver_;
  RandomSettings random_;
};

}  // namespace trefoil
