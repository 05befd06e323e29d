// The monitors of a chain. All calls are collective and leave the links alone.
//
// There is no state to save: sources and slices follow from the settings and the trajectory number, with
// either generator, so a stored field gives what it gave in the run.
#pragma once

#include <cstdint>

#include "hmc/record.h"
#include "measure/measurement.h"
#include "measure/parameters.h"
#include "random/parameters.h"

namespace trefoil {

class GaugeField;
class QuarkSolver;
struct Wall;

class Monitors {
 public:
  // `first_trajectory` is that of the whole chain. `solver` is bound to `links`; both must outlive this.
  Monitors(MonitorSettings settings, const RandomSettings& random, std::int64_t first_trajectory,
           const GaugeField& links, QuarkSolver& solver);

  // The spectra that are due in trajectory `number`, on its start field, and so labelled `number - 1`.
  Measurement before_trajectory(std::int64_t number) const;

  // The other monitors that are due, on the field after the accept step, and the record's line of
  // return_check.data.
  Measurement after_trajectory(const TrajectoryRecord& record) const;

  // Every monitor of the field that is switched on, due or not, on the field that trajectory `number` left.
  Measurement on_stored_field(std::int64_t number) const;

 private:
  // These add the monitors that are due in trajectory `due_at`.
  void add_spectra(Measurement& out, std::int64_t due_at) const;
  void add_others(Measurement& out, std::int64_t due_at) const;

  Wall random_wall(std::int64_t number, int sample, int direction) const;

  MonitorSettings settings_;
  RandomSettings random_;
  std::int64_t first_trajectory_;
  const GaugeField* links_;
  QuarkSolver* solver_;
};

}  // namespace trefoil
