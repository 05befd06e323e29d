// The fermion forces of one kick.
#pragma once

#include "dirac/schur.h"
#include "lattice/gauge_field.h"

namespace trefoil {

// Adds weighted derivatives to `momenta`. The hopping parts go in at once. The clover parts are collected,
// and share one pass over the leaves in `finish`, before which the links must not change.
class FermionForce {
 public:
  explicit FermionForce(MomentumField& momenta) : momenta_(&momenta) {}

  // weight * the derivative of Re(X^+ Q Y) at fixed X and Y.
  void add_bilinear(const SchurOperator& q, const Spinor& x, const Spinor& y, double weight);
  // The same at Y = Q^+ X.
  void add_square(const SchurOperator& q, const Spinor& x, double weight);

  // weight * the derivative of even_log_determinant(q).
  void add_log_determinant(const SchurOperator& q, double weight);

  void finish(const GaugeField& links);

  static std::size_t bytes(std::size_t sites_with_halos);

 private:
  const Buffer& insertions();
  // `l_even` is the even part that Q^+ gives to X.
  void add_extended(const SchurOperator& q, const Spinor& x, const Spinor& l_even, const Spinor& y,
                    double weight);

  MomentumField* momenta_;
  Buffer insertions_;
};

// ln det(A_e^+ A_e) for one flavour, ln |det A_e| for a doublet.
double even_log_determinant(const SchurOperator& q);

}  // namespace trefoil
