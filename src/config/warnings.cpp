// What an input may say, but seldom means.
#include <fmt/core.h>

#include "config/action.h"
#include "config/input.h"
#include "solvers/solve.h"

namespace trefoil {
namespace {

// Twisted quarks are at maximal twist only at the critical kappa of their clover coefficient.
void compare_twisted_quarks(const HmcSpec& hmc, std::vector<std::string>& warnings) {
  std::vector<Quark> twisted = config::sea_quarks(hmc);
  std::erase_if(twisted, [](const Quark& quark) { return quark.mu == 0 && !quark.is_doublet; });
  for (const Quark& quark : twisted) {
    const Quark& first = twisted.front();
    if (quark.kappa == first.kappa && quark.csw == first.csw) continue;
    warnings.push_back(fmt::format(
        "the twisted sea quarks differ: '{}' has kappa {} and csw {}, but '{}' has kappa {} and csw {}. At "
        "maximal twist they share both; action.kappa and action.csw state them once for all quarks",
        first.name, first.kappa, first.csw, quark.name, quark.kappa, quark.csw));
  }
}

// A residual r moves an action by about |r| / m, with m the quark's smallest singular value: often by a
// hundred times |r|.
void check_action_tolerances(const Input& input, std::vector<std::string>& warnings) {
  constexpr double largest_residual = 1e-4;
  const double source_norm = usual_source_norm(volume(input.lattice.size));
  for (const MonomialSpec& m : input.hmc.monomials) {
    const double unit = m.solver.relative ? source_norm : 1;
    if (m.solver.action_tolerance * unit <= largest_residual) continue;
    warnings.push_back(fmt::format(
        "the action tolerance of monomial {}, {:g}, is too loose for an exact accept step, and biases the "
        "ensemble. On this lattice keep solver.tolerance.action below {:.1e}",
        m.name, m.solver.action_tolerance, largest_residual / unit));
    return;
  }
}

}  // namespace

std::vector<std::string> input_warnings(const Input& input) {
  std::vector<std::string> warnings;
  compare_twisted_quarks(input.hmc, warnings);
  check_action_tolerances(input, warnings);
  return warnings;
}

}  // namespace trefoil
