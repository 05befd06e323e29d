// From the survey's samples to a profile for every candidate: here, or on a larger lattice.
#pragma once

#include <vector>

#include "tune/survey.h"

namespace trefoil::tune {

// The means of the samples, with the cost of each solver that is a choice. A candidate without a sample gets
// an estimate from the narrower ones that it spans.
std::vector<ForceProfile> profiles_of(const Survey& survey, const Candidates& candidates);

// The cost of a solve to this relative residual, over that of one in the survey.
double solve_cost_factor(double tolerance, bool is_polynomial = false);

// The share of a polynomial's cost that is saved where it only displaces the links.
double polynomial_probe_saving(double tolerance);

// What an error of the force adds to var(dH), over its squared norm.
double variance_per_squared_error(const ForceProfile& profile, double length);

// Carries a profile to `growth` times the volume. The lowest eigenvalue of the candidate's operator falls
// there by `lowering`.
ForceProfile scaled_up(ForceProfile profile, double growth, double lowering);

// That factor, from the lowest eigenvalue of the quark's Q Q^+ here.
double lowering_of_modes(const MonomialSpec& spec, double lowest_eigenvalue, double growth);

}  // namespace trefoil::tune
