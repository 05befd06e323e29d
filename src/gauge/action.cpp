#include "gauge/action.h"

#include "communication/sums.h"
#include "gauge/action_kernels.h"

namespace trefoil {
namespace {

LoopWeights loop_weights(const GaugeAction& action) {
  const double c0 = 1 - 8 * action.c1;
  return {c0 * (1 + action.anisotropy), c0 * (1 - action.anisotropy), action.c1};
}

template <class Links>
void launch_gauge_kick(MomentumField& momenta, const Links& links, const GaugeAction& action, double h) {
  const int items = link_items(momenta.lattice());
  const double factor = h * action.beta / 3;
  if (action.c1 != 0) {
    launch(GaugeKick<true, Links>{links, momenta.write(), loop_weights(action), factor}, items);
  } else {
    launch(GaugeKick<false, Links>{links, momenta.write(), loop_weights(action), factor}, items);
  }
}

}  // namespace

LoopAverages loop_averages(const GaugeField& links) {
  constexpr std::array<std::array<int, 2>, 6> planes{{{3, 0}, {3, 1}, {3, 2}, {0, 1}, {0, 2}, {1, 2}}};
  const Sums sums(2 * planes.size());
  for (int p = 0; p < 6; ++p) {
    launch(PlaneLoops{links.read(), planes[p][0], planes[p][1]}, links.lattice().volume(), sums.slot(2 * p));
  }
  const std::vector<double> totals = sums.collect();
  const auto unit_trace = static_cast<double>(3 * links.lattice().global_volume());
  LoopAverages loops;
  for (std::size_t p = 0; p < planes.size(); ++p) {
    loops.planes[p] = totals[2 * p] / unit_trace;
    loops.plaquette += totals[2 * p];
    loops.rectangle += totals[2 * p + 1];
  }
  loops.plaquette /= 6 * unit_trace;
  loops.rectangle /= 12 * unit_trace;
  return loops;
}

double gauge_action(const GaugeField& links, const GaugeAction& action) {
  const LoopAverages loops = loop_averages(links);
  const LoopWeights weights = loop_weights(action);
  const auto& p = loops.planes;
  const double per_site = weights.temporal_plaquette * (p[0] + p[1] + p[2]) +
                          weights.spatial_plaquette * (p[3] + p[4] + p[5]) +
                          weights.rectangle * 12 * loops.rectangle;
  return -action.beta * per_site * static_cast<double>(links.lattice().global_volume());
}

void gauge_kick(MomentumField& momenta, const GaugeField& links, const GaugeAction& action, double h) {
  if (links.is_projected()) {
    launch_gauge_kick(momenta, ProjectedLinks(links.read()), action, h);
  } else {
    launch_gauge_kick(momenta, links.read(), action, h);
  }
}

}  // namespace trefoil
