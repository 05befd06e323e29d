// The monitors of the links alone. Each adds to a measurement, for its trajectory.
#pragma once

#include "lattice/gauge_field.h"
#include "measure/measurement.h"
#include "measure/parameters.h"

namespace trefoil {

void measure_flow(Measurement& out, const GaugeField& links, const FlowMonitor& settings);
void measure_polyakov_loop(Measurement& out, const GaugeField& links, int direction);
void measure_oriented_plaquettes(Measurement& out, const GaugeField& links);

}  // namespace trefoil
