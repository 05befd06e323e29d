#include "results/physics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "config/input.h"
#include "results/quark_series.h"

namespace trefoil {
namespace {

// The masses of a scan are typed with a few digits, as 2 kappa mu in tmLQCD.
bool differs_in_kappa_alone(const Quark& a, const Quark& b) {
  const auto has_masses = [&](double scale) {
    const auto close = [&](double x, double y) { return std::abs(x - scale * y) <= 1e-4 * std::abs(x); };
    return close(a.mu, b.mu) && close(a.mu_sigma, b.mu_sigma) && close(a.mu_delta, b.mu_delta);
  };
  return a.is_doublet == b.is_doublet && a.csw == b.csw && (has_masses(1) || has_masses(b.kappa / a.kappa));
}

}  // namespace

std::string Physics::description() const {
  std::string text = fmt::format("{}", fmt::join(size, "×"));
  if (gauge) text += fmt::format(" · β = {}", gauge->beta);
  for (const Quark& quark : sea) {
    text += fmt::format(" · {}: κ = {}", quark.name, quark.kappa);
    text += quark.is_doublet ? fmt::format(", aμσ = {:.6g}, aμδ = {:.6g}", quark.mu_sigma, quark.mu_delta)
                             : fmt::format(", aμ = {:.6g}", quark.mu);
  }
  return text;
}

Physics physics_of(const Input& input) {
  Physics physics{input.lattice.size, input.hmc.theta, std::nullopt, input.quarks};
  if (input.makes_chain) physics.gauge = input.hmc.gauge;
  // A quark in a denominator only splits the determinant of another.
  std::erase_if(physics.sea, [&](const Quark& quark) {
    return std::ranges::any_of(input.hmc.monomials, [&](const MonomialSpec& monomial) {
      return monomial.denominator.name == quark.name && monomial.quark.name != quark.name;
    });
  });
  std::ranges::sort(physics.sea, {}, [](const Quark& quark) {
    return std::tuple(quark.is_doublet, quark.rational.has_value(), std::abs(quark.mu), -quark.kappa);
  });
  return physics;
}

std::optional<std::string> first_difference(const Physics& a, const Physics& b, bool but_for_kappa) {
  const auto in = [](std::string_view what, const auto& first, const auto& second) {
    return fmt::format("{} ({} and {})", what, first, second);
  };
  if (a.size != b.size) return in("the lattice size", a.size, b.size);
  if (!a.gauge || !b.gauge) return std::nullopt;
  if (a.gauge->beta != b.gauge->beta) return in("beta", a.gauge->beta, b.gauge->beta);
  // tmLQCD rounds -1/12 to nine digits.
  if (std::abs(a.gauge->c1 - b.gauge->c1) > 1e-7)
    return in("the gauge action's c1", a.gauge->c1, b.gauge->c1);
  if (a.gauge->anisotropy != b.gauge->anisotropy) {
    return in("the anisotropy", a.gauge->anisotropy, b.gauge->anisotropy);
  }
  if (a.sea.size() != b.sea.size()) return in("the number of sea quarks", a.sea.size(), b.sea.size());
  if (!a.sea.empty() && a.theta != b.theta) return in("the boundary angles theta", a.theta, b.theta);
  for (std::size_t i = 0; i < a.sea.size(); ++i) {
    const Quark& first = a.sea[i];
    const Quark& second = b.sea[i];
    if (first.rational.has_value() != second.rational.has_value()) return "the flavours of " + first.name;
    if (!(but_for_kappa ? differs_in_kappa_alone(first, second) : same_operator(first, second))) {
      return fmt::format("the quark {} ({}, against {})", first.name, describe_quark(first),
                         describe_quark(second));
    }
  }
  return std::nullopt;
}

}  // namespace trefoil
