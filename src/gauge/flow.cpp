#include "gauge/flow.h"

#include <numbers>
#include <utility>

#include "communication/sums.h"
#include "gauge/flow_kernels.h"
#include "gauge/update.h"

namespace trefoil {

WilsonFlow::WilsonFlow(const GaugeField& start)
    : links_(start.lattice()), next_(start.lattice()), exponent_(start.lattice()) {
  links_.copy_from(start);
  project_to_su3(links_);
}

void WilsonFlow::step(double size) {
  // The exponents are Z0 / 4, then 8 Z1 / 9 - 17 Z0 / 36, then 3 Z2 / 4 less the second.
  for (const auto& [kept, fresh] : {std::pair{0.0, 1.0 / 4}, {-17.0 / 9, 8.0 / 9}, {-1.0, 3.0 / 4}}) {
    launch(FlowStage{ProjectedLinks(links_.read()), next_.write_projected(), exponent_.write(), kept,
                     fresh * size},
           link_items(links_.lattice()));
    std::swap(links_, next_);
  }
}

FlowObservables WilsonFlow::observables() const {
  const auto [traces, squares, duals] =
      sum(CloverDensities{ProjectedLinks(links_.read())}, links_.lattice().volume());
  const auto sites = static_cast<double>(links_.lattice().global_volume());
  // The field strength is G = -i f_a lambda_a / 8, so that tr G G' = -f.f' / 32.
  return {.plaquette = traces / (72 * sites),
          .energy = squares / (32 * sites),
          .charge = duals / (128 * std::numbers::pi * std::numbers::pi)};
}

}  // namespace trefoil
