#include "solvers/multigrid/coarse_solver.h"

#include <deque>

#include "solvers/multigrid/gcr.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

class IterativeSolver : public CoarseSolver {
 public:
  IterativeSolver(CoarseOperator& op, const CoarseCorrection* next)
      : op_(op),
        next_(next),
        even_(vector(Parity::even)),
        hopped_even_(vector(Parity::even)),
        hopped_odd_(vector(Parity::odd)) {}

  void set_twist(double twist) override { op_.set_twist(twist); }

  // S x_o = b_o + H A^-1 b_e, and x_e = A^-1 (b_e + H x_o).
  void solve(const VectorRows& solution, const VectorRows& source) override {
    const Grid& grid = op_.grid();
    const VectorRows even_source = part_of(source, grid, Parity::even);
    const VectorRows residual = part_of(source, grid, Parity::odd);
    const VectorRows odd_solution = part_of(solution, grid, Parity::odd);
    op_.apply_inverse(even_.rows(), even_source);
    op_.hop(residual, even_.rows(), 1, &residual);
    const CoarseStop& stop = next_ != nullptr ? tuning.coarse_stop : tuning.coarsest_stop;
    gcr(odd_solution, residual, stop.drop, stop.iterations, [&](int k) { return direction(k, residual); });
    op_.hop(even_source, odd_solution, 1, &even_source);
    op_.apply_inverse(part_of(solution, grid, Parity::even), even_source);
  }

 private:
  CoarseVector vector(Parity parity) const { return {op_.grid(), op_.vectors(), parity}; }

  // out = source + factor H A^-1 H x
  void hop_twice(const VectorRows& out, const VectorRows& x, double factor, const VectorRows* source) const {
    op_.hop(hopped_even_.rows(), x, 1);
    op_.apply_inverse(even_.rows(), hopped_even_.rows());
    op_.hop(out, even_.rows(), factor, source);
  }

  GcrDirection direction(std::size_t k, const VectorRows& residual) {
    while (directions_.size() < 2 * (k + 1)) directions_.push_back(vector(Parity::odd));
    const VectorRows& z = directions_[2 * k].rows();
    const VectorRows& image = directions_[2 * k + 1].rows();
    const Smoother& smoother = next_ != nullptr ? tuning.coarse : tuning.coarsest;
    if (next_ != nullptr) {
      (*next_)(z, residual);
    } else {
      op_.apply_inverse(z, residual);
    }
    // z += weight A^-1 (r - S z)
    for (int step = 0; step < smoother.steps; ++step) {
      hop_twice(hopped_odd_.rows(), z, 1, &residual);
      op_.apply_inverse(z, hopped_odd_.rows(), smoother.weight(step), 1 - smoother.weight(step));
    }
    hop_twice(image, z, -1, nullptr);
    op_.add_diagonal(image, z);
    return {z, image};
  }

  CoarseOperator& op_;
  const CoarseCorrection* next_;
  CoarseVector even_;
  CoarseVector hopped_even_;
  CoarseVector hopped_odd_;
  std::deque<CoarseVector> directions_;  // each with its image
};

}  // namespace

CoarseCorrection::CoarseCorrection(const Transfer& transfer, std::unique_ptr<CoarseSolver> solver)
    : transfer_(&transfer),
      solver_(std::move(solver)),
      source_(transfer.coarser(), transfer.vectors()),
      solution_(transfer.coarser(), transfer.vectors()) {}

void CoarseCorrection::operator()(const VectorRows& correction, const VectorRows& residual) const {
  transfer_->restrict_to(source_.rows(), {residual});
  solver_->solve(solution_.rows(), source_.rows());
  transfer_->prolong(correction, solution_.rows());
}

std::unique_ptr<CoarseSolver> iterative_solver(CoarseOperator& op, const CoarseCorrection* next) {
  return std::make_unique<IterativeSolver>(op, next);
}

}  // namespace trefoil::multigrid
