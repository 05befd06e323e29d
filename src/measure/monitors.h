// Runs the monitors of a job. All calls are collective and leave the links alone.
//
// There is no state to save: sources and slices follow from the settings and the trajectory number, with
// either generator, so a stored field gives what it gave in the run.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

class Monitors {
 public:
  // `first_trajectory` is that of the whole chain. `solver` is bound to `links`; both must outlive this.
  Monitors(MonitorList monitors, const RandomSettings& random, std::int64_t first_trajectory,
           const GaugeField& links, QuarkSolver& solver)
      : watched_{links, solver, random, first_trajectory, std::move(monitors)} {}

  // Those that are due in trajectory `number` on its start field, labelled `number - 1`.
  Measurement before_trajectory(std::int64_t number) const;

  // What the monitors that are due want of the trajectory itself.
  TrajectoryRequest request(std::int64_t number) const;

  // The others that are due, on the record and on the field after the accept step.
  Measurement after_trajectory(const TrajectoryRecord& record) const;

  // Every monitor of a field, due or not, on the field that trajectory `number` left.
  Measurement on_stored_field(std::int64_t number) const;

 private:
  Measurement run(std::int64_t label, const Occasion& occasion,
                  std::initializer_list<Subject> subjects) const;

  Watched watched_;
};

// Whether `on_stored_field` would measure anything.
bool watches_fields(const MonitorList& monitors);

}  // namespace trefoil
