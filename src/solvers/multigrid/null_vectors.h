// The near-null vectors from which every level is built.
#pragma once

#include <vector>

#include "solvers/multigrid/hierarchy.h"

namespace trefoil::multigrid {

// On the odd sites, in single precision. All members are collective, and take `q` without masses.
class NullVectors {
 public:
  NullVectors(const Lattice& lattice, int count);

  std::span<Spinor> fields() { return fields_; }

  // Whether the last change has left them dependent, or not numbers.
  bool spoilt() const { return spoilt_; }

  // Noise that depends on these two numbers and on the global site alone.
  void randomise(std::int64_t trajectory, int attempt);

  // Damps their rough parts by a polynomial in Q^2, two vectors to each pass over the links.
  void relax(const SchurOperator& q, int steps);

  // One step of inverse iteration, with a cycle of `hierarchy` for the inverse.
  void improve(const SchurOperator& q, Hierarchy& hierarchy);

 private:
  void orthonormalise();

  std::vector<Spinor> fields_;
  std::optional<double> spectrum_end_;  // found on the noise
  bool spoilt_ = false;
};

}  // namespace trefoil::multigrid
