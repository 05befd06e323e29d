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
    const SchurOperator q = problem_.solver.schur({light.kappa, light.csw});
    hierarchy_.build_deeper_levels(
        hierarchy_.build_first_level(q, noise_vectors(problem_.lattice, layout_.most_vectors(), 0)));
  }

  CoarseVector vector_on(int level, int width = 1) const {
    return {hierarchy_.transfer(level).coarser(), hierarchy_.transfer(level).vectors(), width};
  }

  CoarseVector noise_on(int level, int width = 1) const {
    CoarseVector v = vector_on(level, width);
    std::mt19937 engine(level);
    std::vector<float> values(std::size_t{4} * v.rows().count * v.rows().chunks);
    for (float& value : values) value = std::normal_distribution<float>()(engine);
    upload(v.rows().data, values.data(), values.size() * sizeof(float));
    return v;
  }

  CoarseVector coarse_product(int level, const CoarseVector& v,
                              const Twists& twists = {twist, twist, twist, twist}) const {
    CoarseVector result = vector_on(level, v.members().width);
    for (const Parity parity : {Parity::even, Parity::odd})
      hierarchy_.coarse_operator(level).apply(parity, result.rows(), v.rows(), twists);
    return result;
  }

  CoarseVector member_of(int level, const CoarseVector& batch, int member) const {
    CoarseVector result = vector_on(level);
    const VectorRows& rows = result.rows();
    const auto all = downloaded(batch.rows().data, std::size_t{1} * rows.count * batch.rows().chunks);
    for (int site = 0; site < rows.count; ++site)
      upload(&rows(site, 0), &all[batch.rows().place(site, member * rows.chunks)],
             sizeof(FloatChunk) * rows.chunks);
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
      transfer.restrict_to(result.rows(), {mapped.rows(), mapped.rows()});
      return result;
    }
    Spinor full(problem_.lattice);
    std::array<Spinor, 2> single{full.like(Parity::even).like(Precision::single),
                                 full.like(Precision::single)};
    reference::Quarks psi(std::size_t{12} * problem_.links.sites());
    for (Spinor& half : single) {
      transfer.prolong(rows_of(half), v.rows());
      assign(full.reused_for(half.parity()), half);
      const reference::Quarks part = reference::to_host(full, half.parity());
      for (std::size_t i = 0; i < psi.size(); ++i) psi[i] += part[i];
    }
    psi = f(psi);
    for (Spinor& half : single) assign(half, reference::to_device(problem_.lattice, psi, half.parity()));
    transfer.restrict_to(result.rows(), {rows_of(single[1]), rows_of(single[0])});
    return result;
  }

  static double distance(const CoarseVector& a, const CoarseVector& b) {
    return reference::deviation(entries_of(a.rows()), entries_of(b.rows()));
  }

  static constexpr float twist = -0.1F;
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

TEST_P(Galerkin, TheVectorsComeBackFromTheirRestrictions) {
  const Lattice& lattice = problem_.lattice;
  const FineVectors noise = noise_vectors(lattice, layout_.most_vectors(), 0);
  const CoarseVectors restricted = hierarchy_.build_first_level(
      problem_.solver.schur({light.kappa, light.csw}), noise_vectors(lattice, layout_.most_vectors(), 0));
  for (int i = 0; i < hierarchy_.transfer(0).vectors(); ++i) {
    Spinor single(lattice, 1, Precision::single);
    hierarchy_.transfer(0).prolong(rows_of(single),
                                   restricted[i / vector_group].members(i % vector_group, 1));
    Spinor original(lattice);
    Spinor difference(lattice);
    assign(original, noise[i / 2], 1, i % 2);
    assign(difference, single);
    add(difference, -1, original);
    EXPECT_LT(std::sqrt(norm2(difference) / norm2(original)), rounding) << "vector " << i;
  }
}

TEST_P(Galerkin, EachMemberOfABatchGetsItsOwnTwistAndTheBitsThatItWouldAlone) {
  constexpr Twists twists{0.1F, -0.2F, 0.3F, 0};
  for (int width = 2; width <= widest_batch; ++width) {
    const CoarseVector batch = noise_on(0, width);
    const CoarseVector products = coarse_product(0, batch, twists);
    for (int m = 0; m < width; ++m)
      EXPECT_EQ(distance(member_of(0, products, m), coarse_product(0, member_of(0, batch, m), {twists[m]})),
                0);
  }
}

TEST_P(Galerkin, RelaxationKnowsTheImageOfWhatItLeaves) {
  const CoarseOperator& op = hierarchy_.coarse_operator(0);
  const CoarseVector z = noise_on(0, 2);
  const CoarseVector r = coarse_product(0, z, {1, 2});
  const CoarseVector scratch = vector_on(0, 2);
  const CoarseVector image = vector_on(0, 2);
  const Twists twists{twist, -2 * twist};
  op.relax(Parity::even, {z.rows(), r.rows(), scratch.rows(), twists}, 1, image.rows());
  op.apply(Parity::odd, image.rows(), z.rows(), twists);
  EXPECT_LT(distance(image, coarse_product(0, z, twists)), 1e-6);
}

TEST_P(Galerkin, DirectSolverInvertsTheCoarsestOperatorForBothSigns) {
  const int level = levels_ - 1;
  DirectSolver solver(hierarchy_.coarse_operator(level));
  solver.operator_changed();
  for (int width = 1; width <= widest_batch; ++width) {
    const float mass = width % 2 == 0 ? twist : -twist;
    solver.set_twist(mass);
    const CoarseVector v = noise_on(level, width);
    const CoarseVector solution = vector_on(level, width);
    solver.solve(solution.rows(), coarse_product(level, v, {mass, mass, mass, mass}).rows());
    EXPECT_LT(distance(solution, v), 1e-5);
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, Galerkin,
                         testing::Values(Case{},
                                         Case{{6, 2, 4, 12}, {{{3, 1, 1, 3}, {1, 1, 2, 2}}, {8, 4}, {}}, {}},
                                         Case{{4, 4, 2, 8},
                                              {{{2, 2, 1, 2}, {1, 1, 1, 2}}, {8, 12}, {}},
                                              {true, true, true, true}}));

}  // namespace
}  // namespace trefoil::multigrid
