// Holds the spectrum that a trajectory's solves have seen against the ranges of the rational approximations.
#pragma once

#include "config/input.h"
#include "hmc/record.h"

namespace trefoil {

// Outside a range it throws a NumericalError that suggests another. It only warns while thermalising, or if
// the input says so.
void guard_spectrum(const HmcSpec& spec, const TrajectoryRecord& record, OutOfRange policy);

}  // namespace trefoil
