#include "reference/dirac.h"

#include <gtest/gtest.h>

#include "support/data.h"

namespace trefoil::reference {
namespace {

double parameter(const std::string& of, const std::string& name) {
  return test::component_value("operators." + of + ".parameters." + name);
}

Dirac component_operator(const std::string& of, const std::array<double, 4>& theta = {0, 0, 0, 1}) {
  return {component_links(), parameter(of, "kappa"), parameter(of, "CSW"), theta};
}

TEST(ReferenceDirac, FullOperatorMatchesTmlqcd) {
  const Quarks psi = component_full_field("psi");
  const double m = parameter("D", "2KappaMu");
  EXPECT_LT(deviation(component_operator("D").full(m, psi), component_full_field("D_psi")), 1e-14);
  const auto theta = test::component_list("operators.D_theta.parameters.theta");
  const Dirac twisted = component_operator("D_theta", {theta[1], theta[2], theta[3], theta[0]});
  EXPECT_LT(deviation(twisted.full(m, psi), component_full_field("D_psi_theta")), 1e-14);
}

TEST(ReferenceDirac, SchurOperatorsMatchTmlqcd) {
  const Dirac dirac = component_operator("Qplus");
  const Quarks eta = component_odd_field("eta", 1);
  const double m = parameter("Qplus", "2KappaMu");
  const double rho = parameter("Qplus", "rho");
  EXPECT_LT(deviation(dirac.schur(m, rho, eta), component_odd_field("Qplus_eta", 1)), 1e-14);
  const Quarks minus = dirac.schur(-m, -rho, eta);
  EXPECT_NEAR(dot(minus, minus).real(), test::component_value("operators.Qminus.norm2"), 1e-9);
  EXPECT_LT(std::abs(dot(eta, minus) - test::component_complex("operators.Qminus.overlap")), 1e-9);
}

TEST(ReferenceDirac, DoubletMatchesTmlqcd) {
  const Dirac dirac = component_operator("Qh");
  const Quarks eta = component_odd_field("eta", 2);
  const double sigma = parameter("Qh", "2KappaMubar");
  const double delta = parameter("Qh", "2KappaEpsbar");
  EXPECT_LT(deviation(dirac.doublet_schur(sigma, delta, eta), component_odd_field("Qh_eta", 2)), 1e-14);
  const Quarks square = dirac.doublet_schur(sigma, delta, dirac.doublet_schur(-sigma, delta, eta));
  EXPECT_NEAR(dot(square, square).real(), test::component_value("operators.Qh_Qhdagger.norm2"), 1e-9);
}

}  // namespace
}  // namespace trefoil::reference
