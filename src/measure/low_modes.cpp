// Subspace iteration with Chebyshev filters (Zhou, Saad, Tiago and Chelikowsky, J. Comput. Phys. 219, 172).
//
// A block of vectors, larger than the count asked for, takes turns at a Rayleigh-Ritz step and at a
// polynomial in A = Q Q^+ that is at most 1 on [cut, top] and grows exponentially below. A block finds
// degenerate modes, which a Lanczos process would give once. A digit costs a degree of about sqrt(top / gap),
// where the gap reaches from a wanted mode to the first one outside the block. It does not depend on the
// twisted mass, as that of a solve does.
//
// Where the quark has multigrid, A^-1 takes the polynomial's place as long as the block's values spread
// widely, as those of a light quark do. A turn then divides a mode's error by (first value outside) / (its
// own).
//
// Work space: the block in double precision, and five fields in single or what the solves take.
#include "measure/low_modes.h"

#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/log.h"
#include "lattice/linear_algebra.h"
#include "measure/low_modes_kernel.h"
#include "measure/noise.h"
#include "profile/profile.h"
#include "solvers/lanczos.h"

namespace trefoil {
namespace {

int block_size(int count, std::int64_t sites, int flavours) {
  return static_cast<int>(std::min<std::int64_t>(count + count / 2 + 6, 6 * sites * flavours));
}

// A bound on the spectrum. Lanczos finds its upper end to a fraction of the margin within these steps.
double spectrum_top(const SchurOperator& q, const Spinor& start) {
  constexpr int steps = 64;
  constexpr double margin = 1.03;
  Lanczos lanczos(q, start, std::sqrt(norm2(start)), Precision::single);
  while (lanczos.steps() < steps) lanczos.advance();
  return margin * lanczos.matrix().extreme_eigenvalues().high;
}

// T_degree(s), where s = (offset - slope A) / 2 runs from 1 at the cut to -1 at the top. The two numbers are
// floats, as the stencil uses them.
struct ChebyshevFilter {
  ChebyshevFilter(double cut, double top, int steps)
      : slope(static_cast<float>(4 / (top - cut))),
        offset(static_cast<float>(2 * (top + cut) / (top - cut))),
        degree(steps) {}

  double argument(double eigenvalue) const { return (offset - slope * eigenvalue) / 2; }

  float slope;
  float offset;
  int degree;
};

class ModeBlock {
 public:
  ModeBlock(const SchurOperator& q, std::vector<Spinor> start) : q_(q), vectors_(std::move(start)) {}

  // Makes the vectors orthonormal, and A diagonal between them. The values ascend.
  const Eigen::VectorXd& rayleigh_ritz() {
    const profile::Scope scope("Rayleigh-Ritz");
    Eigen::MatrixXcd projection = Eigen::MatrixXcd::Zero(size(), size());
    for (int i = 0; i < size(); ++i) {
      Spinor& x = vectors_[i];
      for (int pass = 0; pass < 2; ++pass) {
        for (int j = 0; j < i; ++j) add(x, -dot(vectors_[j], x), vectors_[j]);
      }
      assign(x, x, 1 / std::sqrt(norm2(x)));
      const Spinor image = q_(q_.adjoint()(x));
      for (int j = 0; j <= i; ++j) projection(i, j) = dot(image, vectors_[j]);
    }
    if (!projection.allFinite()) throw NumericalError("a vector is not a number");
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> eigen(projection);
    rotate(eigen.eigenvectors());
    return values_ = eigen.eigenvalues();
  }

  // (A - value) x
  Spinor residual(int i) const {
    Spinor r = q_(q_.adjoint()(vectors_[i]));
    add(r, -values_[i], vectors_[i]);
    return r;
  }

  // T_k(s) x = t_k x + |r| c_k, with t_k the polynomial at x's own value and r the residual. Only the
  // correction
  //   c_{k+1} = (offset - slope A) c_k - c_{k-1} - slope t_k r / |r|
  // is iterated. It is as small as the error of x, so single precision does not limit the result.
  void apply(const ChebyshevFilter& filter, int i) {
    const profile::Scope scope("filter");
    Spinor work = residual(i);
    const double norm = std::sqrt(norm2(work));
    if (norm == 0) return;
    Spinor source = work.like(Precision::single);
    Spinor previous = source.like();
    Spinor present = source.like();
    Spinor half_way = source.like();
    Spinor even = source.like(Parity::even);
    assign(source, work, -filter.slope / norm);
    assign(present, work, -filter.slope / (2 * norm));
    previous.clear();
    const double s = filter.argument(values_[i]);
    double t_previous = 1;
    double t = s;
    for (int k = 1; k < filter.degree; ++k) {
      launch(ChebyshevSource{previous.write<Precision::single>(), source.view<Precision::single>(),
                             static_cast<float>(t)},
             previous.items());
      q_.adjoint().apply(half_way, present, even);
      q_.apply(
          previous, half_way, even,
          {.y = &present, .z = &previous, .weights = {.result = -filter.slope, .y = filter.offset, .z = 1}});
      std::swap(previous, present);
      t_previous = std::exchange(t, 2 * s * t - t_previous);
    }
    assign(work, present, norm);
    combine(vectors_[i], t, vectors_[i], 1, work);
  }

  // x <- value (A^-1 - shift) x, where value A^-1 x = x - A^-1 r. As r is small, a rough solve will do.
  // Returns the iterations.
  std::int64_t invert(QuarkSolver& solver, const SolverSettings& settings, const std::vector<bool>& is_done,
                      double shift) {
    constexpr double rough_tolerance = 1e-5;
    SolveGoal goal(settings, rough_tolerance);
    goal.relative = true;
    SolverWork work;
    std::vector<System> batch;
    for (int i = 0; i < size(); ++i) {
      const auto update = [this, i, shift](const NormalSolution& solution) {
        combine(vectors_[i], 1 - shift * values_[i], vectors_[i], -1, solution.x);
      };
      if (!is_done[i])
        batch.push_back({q_, goal, &work, NormalInverse{[this, i] { return residual(i); }, update}});
    }
    solver.solve(batch);
    return work.iterations;
  }

  int size() const { return static_cast<int>(vectors_.size()); }

 private:
  // X <- X U, in place: with U = P^-1 L R, each triangular factor needs only columns that it has not changed
  // yet.
  void rotate(const Eigen::MatrixXcd& unitary) {
    const Eigen::PartialPivLU<Eigen::MatrixXcd> lu(unitary);
    const Eigen::MatrixXcd& factors = lu.matrixLU();
    std::vector<Spinor*> x(size());
    for (int i = 0; i < size(); ++i) x[lu.permutationP().indices()[i]] = &vectors_[i];
    for (int j = 0; j < size(); ++j) {
      for (int i = j + 1; i < size(); ++i) add(*x[j], factors(i, j), *x[i]);
    }
    for (int j = size() - 1; j >= 0; --j) {
      combine(*x[j], factors(j, j), *x[j], 0, *x[j]);
      for (int i = 0; i < j; ++i) add(*x[j], factors(i, j), *x[i]);
    }
    std::vector<Spinor> in_order;
    in_order.reserve(x.size());
    for (Spinor* vector : x) in_order.push_back(std::move(*vector));
    vectors_ = std::move(in_order);
  }

  SchurOperator q_;
  std::vector<Spinor> vectors_;
  Eigen::VectorXd values_;
};

// The cut is the block's highest value, but far enough above the wanted ones for this degree to lift them: a
// degenerate level may fill the whole block. The degree is lowered if the lowest mode would swamp the others.
ChebyshevFilter choose_filter(const Eigen::VectorXd& values, int count, double top, int degree) {
  const double least_lift = std::acosh(100);
  const double most_lift = std::acosh(1e8);
  const double highest = values[values.size() - 1];
  const double cut = std::max(highest, values[count - 1] + top * std::pow(least_lift / (2 * degree), 2));
  ChebyshevFilter filter(cut, std::max(top, 1.1 * cut), degree);
  const double lift_of_a_step = std::acosh(std::max(1.0, filter.argument(values[0])));
  if (degree * lift_of_a_step > most_lift)
    filter.degree = static_cast<int>(std::ceil(most_lift / lift_of_a_step));
  return filter;
}

}  // namespace

std::vector<config::Key> LowModesMonitor::keys(const MonitorContext& context) {
  const auto require_so_many = [this, context](const config::Node& node) {
    const int dimension = block_size(count, volume(context.lattice), dirac_parameters(quark).flavours);
    if (count > dimension)
      refuse(node, fmt::format("the operator has only {} eigenvalues on this lattice", dimension));
  };
  return {
      config::Key("quark", valence_quark(quark, context, Doublets::allowed),
                  "A sea quark by name, or the parameters of a valence quark. It is the default for `name`.")
          .required(),
      {"count", then(config::integer(count, 1, 1000), require_so_many),
       "How many, counted with their multiplicity."},
      monitor_solver_key(solver, context)};
}

// The Lanczos process for the top comes before the block.
WorkSpace LowModesMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  const int flavours = dirac_parameters(quark).flavours;
  const std::size_t field = rank.spinor_bytes(flavours);
  WorkSpace space = lanczos_space(rank, flavours, Precision::single).holding(field);
  const int vectors = block_size(count, volume(rank.partition.global), flavours);
  space.include({(vectors + 1) * field + 5 * rank.spinor_bytes(flavours, Precision::single)});
  const WorkSpace solves = solve_space(rank, dirac_parameters(quark), solver, vectors);
  if (solves.multigrid) space.include(solves.holding(vectors * field));
  return space;
}

// The start vectors are always the same, so that the result is a function of the links alone.
void LowModesMonitor::measure(Measurement& out, const Watched& watched, const Occasion& /*occasion*/) const {
  constexpr double rounding_floor = 1e-13;  // of a residual, over the top
  constexpr double poor_gain = 30;          // of a turn, after which the degree doubles
  constexpr double narrow_spread = 0.7;     // of the last wanted value, over the block's highest
  constexpr int first_turns = 4;            // before the values tell how they spread
  const Lattice& lattice = watched.links.lattice();
  const SchurOperator q = watched.solver.schur(dirac_parameters(quark));
  const int flavours = q.parameters().flavours;
  const auto noise = [&](int i) {
    return labelled_noise(lattice, flavours, 0, 0, fmt::format("low mode {}", i));
  };
  const double top = spectrum_top(q, noise(-1));
  std::vector<Spinor> start;
  while (std::ssize(start) < block_size(count, lattice.global_volume(), flavours))
    start.push_back(noise(static_cast<int>(start.size())));
  ModeBlock block(q, std::move(start));

  bool inverts = uses_multigrid(solver.method, q.parameters(), lattice.partition().global, on_gpu());
  int degree = 8;
  double earlier_residual = 0;
  for (std::int64_t iterations = 0, turn = 0;; ++turn) {
    const Eigen::VectorXd& values = block.rayleigh_ritz();
    std::vector<bool> is_done(block.size());
    double worst_residual = 0;
    for (int i = 0; i < count; ++i) {
      // A value is off by at most |r|^2 over its distance from the modes outside the block.
      const double gap = values[block.size() - 1] - values[i];
      const double residual2 = norm2(block.residual(i));
      is_done[i] =
          residual2 <= std::max(solver.action_tolerance * values[i] * gap, std::pow(rounding_floor * top, 2));
      if (!is_done[i]) worst_residual = std::max(worst_residual, std::sqrt(residual2));
    }
    log::debug("low modes: {:.6e} to {:.6e} of {:.6e}, residual {:.1e} after {} iterations", values[0],
               values[count - 1], values[block.size() - 1], worst_residual, iterations);
    if (worst_residual == 0) {
      out.rows.push_back({"", {values.data(), values.data() + count}});
      return;
    }
    if (iterations >= solver.max_iterations) {
      throw NumericalError(
          fmt::format("the residual is still {:.1e} after {} iterations; the last modes lie in a "
                      "cluster, which a higher count would take in",
                      worst_residual, iterations));
    }
    inverts = inverts && (turn < first_turns || values[count - 1] < narrow_spread * values[block.size() - 1]);
    if (inverts) {
      // It nearly centres the unwanted spectrum of A^-1 on zero, once the high modes are gone.
      const double shift = turn < first_turns ? 0 : 0.4 / values[block.size() - 1];
      iterations += block.invert(watched.solver, solver, is_done, shift);
      continue;
    }
    if (worst_residual * poor_gain > earlier_residual) degree *= 2;
    earlier_residual = worst_residual;
    const ChebyshevFilter filter = choose_filter(values, count, top, degree);
    degree = filter.degree;
    for (int i = 0; i < block.size(); ++i) {
      if (!is_done[i]) block.apply(filter, i);
    }
    iterations += degree;
  }
}

std::shared_ptr<Monitor> new_low_modes_monitor() { return std::make_shared<LowModesMonitor>(); }

}  // namespace trefoil
