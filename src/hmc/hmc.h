// One trajectory of Hybrid Monte Carlo.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "hmc/parameters.h"
#include "hmc/record.h"
#include "solvers/work_space.h"

namespace trefoil {

class GaugeField;
class QuarkSolver;
class RandomStream;

struct TrajectoryRequest {
  std::int64_t number = 0;
  bool thermalising = false;  // skips the accept step
  // The checks change neither the chain nor the iteration counts.
  bool measure_forces = false;
  bool check_reversibility = false;
  // For `tune`. It is called between the outermost level's steps, with the number of those done, and may ask
  // for the change of H so far, less the terms without a force. That can change multigrid's bits.
  std::function<void(int steps, const std::function<double()>& change_of_h)> between_steps{};
};

class Hmc {
 public:
  // Evolves `links`, which must outlive it. `solver` is bound to the same links.
  Hmc(const HmcSpec& spec, GaugeField& links, QuarkSolver& solver);
  ~Hmc();
  Hmc(const Hmc&) = delete;
  Hmc& operator=(const Hmc&) = delete;

  // On a NumericalError, which names the monomial, the links are back at the start field.
  TrajectoryRecord run(const TrajectoryRequest& request, RandomStream& random);
  // Puts the links back at the start field of the last trajectory.
  void undo();

 private:
  class Trajectory;
  std::unique_ptr<Trajectory> trajectory_;
};

// Positions in HmcSpec::monomials by level, then by position: the order of the heat baths, and of the
// iteration columns of output.data.
std::vector<int> heat_bath_order(const HmcSpec& spec);

// What Hmc keeps, and what a trajectory with these checks takes besides.
WorkSpace trajectory_space(const HmcSpec& spec, const TrajectoryRequest& checks, const RankShape& rank);

}  // namespace trefoil
