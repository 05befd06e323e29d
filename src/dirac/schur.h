// The even-odd preconditioned operator on the odd sites, Q = gamma_5 (A_o - H_oe A_e^-1 H_eo).
#pragma once

#include <array>
#include <optional>

#include "dirac/parameters.h"
#include "lattice/spinor.h"

namespace trefoil {

class DiracFields;

// The factors of an OddFusion.
struct Weights {
  double result = 1;
  double y = 0;
  double z = 0;
  double lower_sign = -1;  // +1 leaves out the gamma_5 of Q
};

// Vector work that rides on an application of Q: out = result * Q x + y * (field y) + z * (field z).
// `out` may be y or z. All fields have the precision of x.
struct OddFusion {
  const Spinor* y = nullptr;
  const Spinor* z = nullptr;
  Weights weights{};
  const Weights* device_weights = nullptr;  // read in place of `weights`
  // Two slots, which gain |out|^2 + x_norm_weight |x|^2, and Re(y^+ out).
  std::int64_t* sums = nullptr;
  double x_norm_weight = 0;
  bool divided = false;         // A_o^-1 Q in place of Q; one flavour only
  const int* halted = nullptr;  // on the device; non-zero skips the work
  std::optional<std::array<double, 2>>
      rho_of_sides{};  // two sides share an operator without masses, but for this
};

// An immutable value, cheap to copy. It acts with the present links, in the precision of its argument.
class SchurOperator {
 public:
  SchurOperator(const DiracFields& fields, const DiracParameters& parameters)
      : fields_(&fields), parameters_(parameters) {}

  const DiracFields& fields() const { return *fields_; }
  const DiracParameters& parameters() const { return parameters_; }

  // Q^+ is Q with the twist and rho reversed.
  SchurOperator adjoint() const;

  // Builds the derived fields now.
  void prepare(Precision precision) const;

  // out = Q x. `even` is left holding A_e^-1 H_eo x.
  void apply(Spinor& out, const Spinor& x, Spinor& even, const OddFusion& fusion = {}) const;
  Spinor operator()(const Spinor& x) const;

  // The two halves of `apply`. A source is for double precision.
  //   even = A_e^-1 (H_eo x + source)
  //   out = gamma_5 (A_o x - H_oe even)
  void apply_even(Spinor& even, const Spinor& x, const Spinor* source = nullptr,
                  const int* halted = nullptr) const;
  void apply_odd(Spinor& out, const Spinor& x, const Spinor& even, const OddFusion& fusion = {}) const;

 private:
  const DiracFields* fields_;
  DiracParameters parameters_;
};

}  // namespace trefoil
