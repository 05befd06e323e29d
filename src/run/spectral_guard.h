// Holds the spectrum that a trajectory's solves have seen against the ranges of the rational approximations.
#pragma once

#include "config/input.h"
#include "hmc/record.h"

namespace trefoil {

// Outside a range it throws a NumericalError that suggests another. It only warns while thermalising, if
// the input says so, or if the chain stays exact: the excess belongs to a rejected proposal, or lies above a
// range that has a floor, and so a correction.
void guard_spectrum(const HmcSpec& spec, const TrajectoryRecord& record, OutOfRange policy);

}  // namespace trefoil
