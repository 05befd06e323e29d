#include "dirac/schur.h"

#include <gtest/gtest.h>

#include "communication/routes.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "reference/dirac.h"
#include "reference/transfer.h"

namespace trefoil {
namespace {

using reference::deviation;
using reference::Quarks;

constexpr Extents test_size{4, 6, 4, 4};
constexpr std::array<double, 4> antiperiodic{0, 0, 0, 1};
constexpr std::array<double, 4> all_angles{0.3, -0.7, 0.5, 1};
using Halos = std::array<bool, 4>;

Quarks applied(const reference::Links& links, const std::array<double, 4>& theta,
               const DiracParameters& parameters, bool adjoint, Precision precision, const Halos& halos,
               const Quarks& field) {
  const Lattice lattice(reference::partition_for_ranks(links.size), halos);
  const GaugeField gauge = reference::to_device(lattice, links);
  const DiracFields fields(gauge, theta);
  const SchurOperator q(fields, parameters);
  Spinor full = reference::to_device(lattice, field, Parity::odd);
  Spinor rounded = full.like(precision);
  assign(rounded, full);
  assign(full, (adjoint ? q.adjoint() : q)(rounded));
  return reference::to_host(full, Parity::odd);
}

// A stencil splits into interior and boundary only if an exchange is slow.
struct RoutesThatTake {
  explicit RoutesThatTake(double seconds) {
    Routes routes = before;
    routes.times = {seconds, seconds, INFINITY, seconds};
    set_job_routes(routes);
  }
  ~RoutesThatTake() { set_job_routes(before); }

  Routes before = job_routes();
};

struct OperatorCase {
  const char* name;
  DiracParameters parameters;
  std::array<double, 4> theta;
};

void PrintTo(const OperatorCase& c, std::ostream* out) {
  *out << c.name;
}  // NOLINT(readability-identifier-naming)

class Schur : public testing::TestWithParam<OperatorCase> {};

// Each precision against the naive operator; halos must then change no bit.
TEST_P(Schur, MatchesTheNaiveOperator) {
  const auto& [name, p, theta] = GetParam();
  const auto links = reference::random_links(test_size, 0.4, 11);
  const reference::Dirac naive(links, p.kappa, p.csw, theta);
  const Quarks field =
      reference::keep_parity(reference::random_quarks(test_size, p.flavours, 12), test_size, true);
  for (const bool adjoint : {false, true}) {
    const double sign = adjoint ? -1 : 1;
    const Quarks expected = p.flavours == 1 ? naive.schur(sign * p.twist, sign * p.rho, field)
                                            : naive.doublet_schur(sign * p.twist, p.splitting, field);
    for (const auto& [precision, error] :
         {std::pair{Precision::full, 2e-15}, std::pair{Precision::single, 3e-7},
          std::pair{Precision::half, 8e-5}}) {
      SCOPED_TRACE(trefoil::name(precision));
      const Quarks result = applied(links, theta, p, adjoint, precision, {}, field);
      EXPECT_LT(deviation(result, expected), error);
      for (const Halos& halos : {Halos{false, false, true, true}, Halos{true, true, true, true}}) {
        for (const double seconds : {0.0, 1.0}) {
          const RoutesThatTake routes(seconds);
          EXPECT_TRUE(applied(links, theta, p, adjoint, precision, halos, field) == result) << seconds;
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Quarks, Schur,
    testing::Values(OperatorCase{"twisted_clover", {0.139, 1.69, 0.01, 0, 0.09, 1}, antiperiodic},
                    OperatorCase{"twisted_with_angles", {0.16, 0, 0.2, 0, 0, 1}, all_angles},
                    OperatorCase{"doublet", {0.139, 1.69, 0.0394, 0.0426, 0, 2}, antiperiodic},
                    OperatorCase{"doublet_with_larger_twist", {0.135, 1.6, 0.25, 0.1, 0, 2}, all_angles},
                    OperatorCase{"doublet_with_equal_masses", {0.135, 1.6, 0.1, 0.1, 0, 2}, antiperiodic},
                    OperatorCase{"untwisted_doublet", {0.135, 1.6, 0, 0, 0, 2}, antiperiodic},
                    OperatorCase{"degenerate_doublet", {0.135, 1.6, 0.1, 0, 0, 2}, antiperiodic}),
    testing::PrintToStringParamName());

TEST(SchurComponents, MatchTmlqcd) {
  const auto links = reference::component_links();
  const Quarks doublet = reference::component_odd_field("eta", 2);
  const Quarks single(doublet.begin(), doublet.begin() + static_cast<std::ptrdiff_t>(doublet.size() / 2));
  EXPECT_LT(deviation(applied(links, antiperiodic, {0.1394265, 1.69, 0.01, 0, 0.09, 1}, false,
                              Precision::full, {}, single),
                      reference::component_odd_field("Qplus_eta", 1)),
            2e-15);
  EXPECT_LT(deviation(applied(links, antiperiodic, {0.1394265, 1.69, 0.0394, 0.0426, 0, 2}, false,
                              Precision::full, {}, doublet),
                      reference::component_odd_field("Qh_eta", 2)),
            2e-15);
}

TEST(SchurFields, FollowTheLinks) {
  const Lattice lattice(reference::partition_for_ranks(test_size));
  const auto first = reference::random_links(test_size, 0.4, 1);
  const auto second = reference::random_links(test_size, 0.4, 2);
  const Quarks field = reference::keep_parity(reference::random_quarks(test_size, 1, 3), test_size, true);
  const DiracParameters parameters{0.13, 1.5, 0.1, 0, 0, 1};
  GaugeField gauge = reference::to_device(lattice, first);
  const DiracFields fields(gauge, antiperiodic);
  const SchurOperator q(fields, parameters);
  const Spinor x = reference::to_device(lattice, field, Parity::odd);
  q(x);
  gauge.copy_from(reference::to_device(lattice, second));
  EXPECT_TRUE(reference::to_host(q(x), Parity::odd) ==
              applied(second, antiperiodic, parameters, false, Precision::full, {}, field));
}

TEST(SchurFields, TwoSidesEachTakeTheirOwnRho) {
  const Lattice lattice(reference::partition_for_ranks(test_size));
  const GaugeField gauge = reference::to_device(lattice, reference::random_links(test_size, 0.4, 1));
  const DiracFields fields(gauge, antiperiodic);
  constexpr std::array rho{0.1, -0.3};
  const auto noise = [&](int side) {
    return reference::to_device(lattice, reference::random_quarks(test_size, 1, side), Parity::odd);
  };
  Spinor pair(lattice, {.sides = 2});
  for (int side = 0; side < 2; ++side) assign(pair, noise(side), 1, side);
  Spinor result = pair.like();
  Spinor even = pair.like(Parity::even);
  SchurOperator(fields, {0.13, 1.5}).apply(result, pair, even, {.rho_of_sides = rho});
  for (int side = 0; side < 2; ++side) {
    Spinor difference(lattice);
    assign(difference, result, 1, side);
    add(difference, -1, SchurOperator(fields, {0.13, 1.5, 0, 0, rho[side], 1})(noise(side)));
    EXPECT_LT(std::sqrt(norm2(difference) / norm2(noise(side))), 2e-15) << side;
  }
}

TEST(SchurFields, AreRefusedInAnyOtherShape) {
  const Lattice lattice(reference::partition_for_ranks(test_size));
  const GaugeField gauge = reference::to_device(lattice, reference::random_links(test_size, 0.4, 1));
  const DiracFields fields(gauge, antiperiodic);
  const SchurOperator light(fields, {0.13, 1.5, 0.1, 0, 0, 1});
  const SchurOperator heavy(fields, {0.13, 1.5, 0.1, 0.05, 0, 2});
  Spinor odd(lattice);
  Spinor even = odd.like(Parity::even);
  Spinor doublet(lattice, 2);
  Spinor even_doublet = doublet.like(Parity::even);
  EXPECT_THROW(light(even), std::logic_error);
  EXPECT_THROW(light(doublet), std::logic_error);
  EXPECT_THROW(heavy(odd), std::logic_error);
  EXPECT_THROW(light(Spinor(lattice, {.sides = 2})), std::logic_error) << "the second side would get -twist";
  EXPECT_THROW(light.apply(odd, odd.like(Precision::half), even), std::logic_error);
  EXPECT_THROW(light.apply(odd, odd, even, {.y = &even}), std::logic_error);
  Spinor rounded = even.like(Precision::single);
  EXPECT_THROW(light.apply_even(rounded, odd.like(Precision::single), &rounded), std::logic_error);
  EXPECT_THROW(heavy.apply_odd(doublet, doublet, even_doublet, {.divided = true}), std::logic_error);
  EXPECT_THROW(add(odd, 1, even), std::logic_error);
  EXPECT_THROW(dot(odd, doublet), std::logic_error);
  EXPECT_THROW(odd.copy_from(doublet), std::logic_error);
  EXPECT_THROW(odd.view<Precision::single>(), std::logic_error);
  static_assert(std::is_const_v<std::remove_pointer_t<decltype(std::as_const(odd).view().tiles.data)>>);
}

}  // namespace
}  // namespace trefoil
