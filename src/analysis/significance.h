// Whether a deviation is more than chance. Each test gives the probability of one as large, if nothing is
// wrong.
#pragma once

#include <optional>
#include <vector>

#include "analysis/gamma_method.h"

namespace trefoil::analysis {

// Student's test, since an error from few independent values is itself uncertain. 1 without an error.
double chance_of_deviation(double deviation, double error, double independent_values);

double chance_of_chi_squared(double chi_squared, double degrees_of_freedom);

struct Drift {
  Estimate early;  // the first half
  Estimate late;
  double independent_values = 0;
  double chance = 1;
};

// The history must have two values or more.
Drift test_for_drift(const History& history);

struct ReplicaTest {
  std::vector<std::pair<std::size_t, double>> values;  // of the replicas that have the observable
  double chi_squared = 0;
  double chance = 1;
};

// Nothing unless two replicas have the observable.
std::optional<ReplicaTest> test_replicas(const Derived& derived);

}  // namespace trefoil::analysis
