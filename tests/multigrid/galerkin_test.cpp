#include <gtest/gtest.h>

#include <random>

#include "multigrid/problem.h"
#include "reference/dirac.h"
#include "solvers/multigrid/null_vectors.h"

namespace trefoil::multigrid {
namespace {

reference::Vector entries_of(const VectorRows& rows) {
  const auto values =
      downloaded(reinterpret_cast<const ComplexFloat*>(rows.data), std::size_t{2} * rows.count * rows.chunks);
  reference::Vector entries;
  for (const auto [re, im] : values) entries.emplace_back(re, im);
  return entries;
}

// A hierarchy from unrelaxed noise: the identities below hold for any vectors.
class Galerkin : public testing::TestWithParam<Case> {
 protected:
  Galerkin() {
    NullVectors vectors(problem_.lattice, layout_.most_vectors());
    vectors.randomise(0, 0);
    hierarchy_.build(problem_.solver.schur({light.kappa, light.csw}), vectors.fields());
  }

  CoarseVector vector_on(int level) const {
    return {hierarchy_.transfer(level).coarser(), hierarchy_.transfer(level).vectors()};
  }

  CoarseVector noise_on(int level) const {
    CoarseVector v = vector_on(level);
    std::mt19937 engine(level);
    std::vector<float> values(std::size_t{4} * v.rows().count * v.rows().chunks);
    for (float& value : values) value = std::normal_distribution<float>()(engine);
    upload(v.rows().data, values.data(), values.size() * sizeof(float));
    return v;
  }

  BothParities halves(int level, const CoarseVector& v) const {
    const Grid& grid = hierarchy_.transfer(level).coarser();
    return {part_of(v.rows(), grid, Parity::odd), part_of(v.rows(), grid, Parity::even)};
  }

  CoarseVector coarse_product(int level, const CoarseVector& v) {
    CoarseOperator& op = hierarchy_.coarse_operator(level);
    op.set_twist(twist);
    CoarseVector result = vector_on(level);
    const BothParities in = halves(level, v);
    const BothParities out = halves(level, result);
    op.hop(out.odd, in.even, -1);
    op.hop(out.even, in.odd, -1);
    op.add_diagonal(out.odd, in.odd);
    op.add_diagonal(out.even, in.even);
    return result;
  }

  // P^+ f(P v) down to the fine level, with the reference's fields there.
  template <class F>
  CoarseVector through_fine_level(int level, const CoarseVector& v, const F& f) const {
    const Transfer& transfer = hierarchy_.transfer(level);
    CoarseVector result = vector_on(level);
    if (level > 0) {
      const CoarseVector finer = vector_on(level - 1);
      transfer.prolong(finer.rows(), v.rows());
      const CoarseVector mapped = through_fine_level(level - 1, finer, f);
      transfer.restrict_to(result.rows(), halves(level - 1, mapped));
      return result;
    }
    Spinor full(problem_.lattice);
    std::array<Spinor, 2> single{full.like(Parity::even).like(Precision::single),
                                 full.like(Precision::single)};
    const std::array rows{rows_of(single[0]), rows_of(single[1], full.items())};
    reference::Quarks psi(std::size_t{12} * problem_.links.sites());
    for (const int parity : {0, 1}) {
      transfer.prolong(rows[parity], v.rows());
      assign(full.reused_for(static_cast<Parity>(parity)), single[parity]);
      const reference::Quarks part = reference::to_host(full, static_cast<Parity>(parity));
      for (std::size_t i = 0; i < psi.size(); ++i) psi[i] += part[i];
    }
    psi = f(psi);
    for (const int parity : {0, 1})
      assign(single[parity], reference::to_device(problem_.lattice, psi, static_cast<Parity>(parity)));
    transfer.restrict_to(result.rows(), {rows[1], rows[0]});
    return result;
  }

  static double distance(const CoarseVector& a, const CoarseVector& b) {
    return reference::deviation(entries_of(a.rows()), entries_of(b.rows()));
  }

  static constexpr double twist = -0.1;
  static constexpr double rounding = 2e-4;  // of 16-bit vectors and links
  TestProblem problem_{GetParam()};
  Layout layout_ = choose_layout(problem_.lattice.partition(), GetParam().settings);
  int levels_ = static_cast<int>(layout_.levels.size());
  Hierarchy hierarchy_{problem_.lattice, layout_, std::nullopt};
};

TEST_P(Galerkin, CoarseOperatorsAreProjectionsOfTheReferenceOperator) {
  const reference::Dirac dirac(problem_.links, light.kappa, light.csw);
  for (int level = 0; level < levels_; ++level) {
    const CoarseVector v = noise_on(level);
    EXPECT_LT(distance(through_fine_level(level, v, std::identity()), v), rounding)
        << "P^+ P, level " << level;
    const CoarseVector expected =
        through_fine_level(level, v, [&](const reference::Quarks& psi) { return dirac.full(twist, psi); });
    EXPECT_LT(distance(coarse_product(level, v), expected), rounding) << "P^+ D P, level " << level;
  }
}

TEST_P(Galerkin, DirectSolverInvertsTheCoarsestOperator) {
  const int level = levels_ - 1;
  const auto solver = direct_solver(hierarchy_.coarse_operator(level));
  solver->operator_changed();
  solver->set_twist(twist);
  const CoarseVector v = noise_on(level);
  const CoarseVector solution = vector_on(level);
  solver->solve(solution.rows(), coarse_product(level, v).rows());
  EXPECT_LT(distance(solution, v), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Galerkin,
                         testing::Values(Case{},
                                         Case{{6, 2, 4, 12}, {{{3, 1, 1, 3}, {1, 1, 2, 2}}, {8, 4}, {}}, {}},
                                         Case{{4, 4, 2, 8},
                                              {{{2, 2, 1, 2}, {1, 1, 1, 2}}, {8, 12}, {}},
                                              {true, true, true, true}}));

}  // namespace
}  // namespace trefoil::multigrid
