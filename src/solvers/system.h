// What QuarkSolver is asked: systems, each with what is to be done with its solution.
//
// A source is made only when its solve starts, and a solution is handed on as soon as it is there. So a long
// batch takes no more memory than the systems that are solved together. All fields are in double precision.
#pragma once

#include <functional>
#include <string>
#include <variant>

#include "solvers/matrix_function.h"
#include "solvers/multi_shift.h"

namespace trefoil {

struct NormalSolution {
  Spinor x;  // (Q Q^+)^-1 b
  Spinor y;  // Q^+ x = Q^-1 b
};

struct FullSpinor {
  explicit FullSpinor(const Lattice& lattice) : even(lattice, {.parity = Parity::even}), odd(lattice) {}
  FullSpinor(Spinor even_sites, Spinor odd_sites) : even(std::move(even_sites)), odd(std::move(odd_sites)) {}

  Spinor even;
  Spinor odd;
};

// Q^-1 b
struct Inverse {
  std::function<Spinor()> source;
  std::function<void(Spinor)> then;
  const Spinor* guess = nullptr;
};

// |Q^-1 b|^2. The solve stops short of the goal where a bound shows that this is within `error` already.
struct InverseNorm {
  std::function<Spinor()> source;
  std::function<void(double)> then;
  double error = 0;
  const Spinor* guess = nullptr;
};

// (Q Q^+)^-1 b. CG bounds the residual of this equation; multigrid solves with Q and then Q^+, each to that
// relative residual or less, which bounds the error of x alike.
struct NormalInverse {
  std::function<Spinor()> source;
  std::function<void(NormalSolution)> then;
  const NormalSolution* guess = nullptr;  // the solution on a nearby field
  const Spinor* y_guess = nullptr;        // close to Q^-1 b, which helps multigrid alone
};

// D^-1 b for the operator D = A - H on all sites.
struct FullInverse {
  std::function<FullSpinor()> source;
  std::function<void(FullSpinor)> then;
};

// (Q Q^+ + shift)^-1 b for each pole, to that pole's own bound.
struct ShiftedInverses {
  const Spinor* source;
  std::function<void(MultiShiftSolution)> then;
  std::vector<Pole> poles;
  std::optional<SpectralRange> polynomial{};  // asks for shifted_polynomials on this interval
};

// f(Q Q^+) b
struct FunctionTimes {
  const Spinor* source;
  std::function<void(FunctionResult<Spinor>)> then;
  SmallFunction function;
  Leeway leeway{};
};

// b^+ f(Q Q^+) b, to within `error`.
struct QuadraticForm {
  const Spinor* source;
  std::function<void(FunctionResult<double>)> then;
  SmallFunction function;
  double error;
};

struct System {
  SchurOperator q;
  SolveGoal goal;
  SolverWork* work;
  std::variant<Inverse, InverseNorm, NormalInverse, FullInverse, ShiftedInverses, FunctionTimes,
               QuadraticForm>
      task;
  // If given, the profile and `work` hold the system's time under this name, and a failure is blamed on it.
  std::string monomial{};
  std::function<void()> afterwards{};  // follows `then`
};

// The ways in which QuarkSolver solves.

// By CG or Lanczos.
void solve_alone(const System& system);
Spinor inverse_by_cg(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                     const Spinor* guess = nullptr);

// D psi = b is Q psi_o = gamma_5 (b_o + H A_e^-1 b_e), and psi_e = A_e^-1 (b_e + H psi_o). The first function
// replaces b_o by that source of Q.
void eliminate_even_sites(const SchurOperator& q, FullSpinor& b);
FullSpinor with_even_sites(const SchurOperator& q, Spinor odd, const Spinor& even_source);

// Times `job` under the monomial's name, and puts that name on its failure.
void as_monomial(const std::string& name, SolverWork& work, const std::function<void()>& job);

}  // namespace trefoil
