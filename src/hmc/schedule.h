// The nested integrator as a flat list of steps.
#pragma once

#include <string>
#include <vector>

#include "hmc/parameters.h"

namespace trefoil {

struct Step {
  enum class Kind {
    drift,          // U <- exp(i size p) U
    kick,           // p <- p - sum over levels of sizes[level] F_level(U)
    gradient_kick,  // p <- p - size F_level(U'), at U' = exp(-i displacement F_level(U)) U
  };

  Kind kind = Kind::drift;
  double size = 0;            // drift and gradient kick
  std::vector<double> sizes;  // kick: one for each level; zero where the level is not due
  int level = 0;              // gradient kick
  double displacement = 0;    // gradient kick: the level's step size squared, over 24 for 2MNFG
  // A kick that closes this many steps of the outermost level and opens the next, half for each; else 0.
  int outer_steps = 0;
};

// Between two drifts stand at most one kick, and after it the gradient kicks. A negative length integrates
// backwards.
class Schedule {
 public:
  explicit Schedule(const Integrator& integrator);

  const std::vector<Step>& steps() const { return steps_; }

  // For each level, in one trajectory. A gradient kick counts twice.
  const std::vector<int>& force_evaluations() const { return force_evaluations_; }

 private:
  std::vector<Step> steps_;
  std::vector<int> force_evaluations_;
};

// The steps of its largest size that would fill a call of this level. The ends of a tapered one are shorter.
double full_steps(const IntegratorLevel& level);

// An InputError unless a trajectory can be run.
void require_feasible(const Integrator& integrator);

// One line, such as "kick 0: 0.0161, 1: 0.0322".
std::string describe(const Step& step);

}  // namespace trefoil
