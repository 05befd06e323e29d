#include "measure/monitors.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "measure/gauge_monitors.h"
#include "measure/quark_monitors.h"

namespace trefoil {
namespace {

// How often a monitor is due in the trajectories from `first` up to, but without, `end`.
std::int64_t times_due(int every, std::int64_t first, std::int64_t end) {
  if (every <= 0 || end <= first) return 0;
  return (end + every - 1) / every - (first + every - 1) / every;
}

int slices_drawn(const CorrelatorMonitor& correlators) {
  return correlators.all_time_slices ? 0 : correlators.samples;
}

}  // namespace

Monitors::Monitors(MonitorSettings settings, const RandomSettings& random, std::int64_t first_trajectory,
                   const GaugeField& links, QuarkSolver& solver)
    : settings_(std::move(settings)),
      random_(random),
      first_trajectory_(first_trajectory),
      links_(&links),
      solver_(&solver) {}

// Correlators and pion norm share tmLQCD's one stream of slices. The place in it is counted, not stored.
Wall Monitors::random_wall(std::int64_t number, int sample, int direction) const {
  const CorrelatorMonitor& correlators = settings_.correlators;
  const PionNormMonitor& pion_norm = settings_.pion_norm;
  const bool temporal = direction == time_direction;
  const std::int64_t correlators_end = number + (!temporal && !pion_norm.before_correlators ? 1 : 0);
  const std::int64_t pion_norm_end = number + (temporal && pion_norm.before_correlators ? 1 : 0);
  const std::int64_t earlier =
      times_due(correlators.every, first_trajectory_, correlators_end) * slices_drawn(correlators) +
      times_due(pion_norm.every, first_trajectory_, pion_norm_end) + sample;
  Wall wall{number, sample, direction};
  wall.slice = random_slice(random_, wall, links_->lattice().partition().global[direction], first_trajectory_,
                            earlier);
  return wall;
}

void Monitors::add_spectra(Measurement& out, std::int64_t due_at) const {
  std::vector<SpectrumSeries> due = settings_.spectrum.series;
  std::erase_if(due, [&](const SpectrumSeries& series) { return !is_due(series.every, due_at); });
  QuarkMonitors(links_->lattice(), *solver_, random_).spectra(out, due);
}

void Monitors::add_others(Measurement& out, std::int64_t due_at) const {
  const QuarkMonitors quarks(links_->lattice(), *solver_, random_);
  if (const CorrelatorMonitor& correlators = settings_.correlators; is_due(correlators.every, due_at)) {
    std::vector<Wall> walls;
    const int count = correlators.all_time_slices ? links_->lattice().partition().global[time_direction]
                                                  : correlators.samples;
    walls.reserve(count);
    for (int i = 0; i < count; ++i) {
      walls.push_back(correlators.all_time_slices ? Wall{out.trajectory, 0, time_direction, i}
                                                  : random_wall(out.trajectory, i, time_direction));
    }
    quarks.correlators(out, correlators, walls);
  }
  if (is_due(settings_.pion_norm.every, due_at)) {
    constexpr int z_direction = 2;
    quarks.pion_norm(out, settings_.pion_norm, random_wall(out.trajectory, 0, z_direction));
  }
  if (is_due(settings_.flow.every, due_at)) measure_flow(out, *links_, settings_.flow);
  for (const PolyakovMonitor& loop : settings_.polyakov) {
    if (is_due(loop.every, due_at)) measure_polyakov_loop(out, *links_, loop.direction);
  }
  if (is_due(settings_.oriented_plaquettes_every, due_at)) measure_oriented_plaquettes(out, *links_);
}

Measurement Monitors::before_trajectory(std::int64_t number) const {
  Measurement out{number - 1, {}, {}};
  add_spectra(out, number);
  return out;
}

Measurement Monitors::after_trajectory(const TrajectoryRecord& record) const {
  Measurement out{record.number, {}, {}};
  if (const auto& check = record.reversibility) {
    out.texts.push_back(
        {"return_check.data",
         fmt::format("{:08d} ddh = {:.4e} ddh/dh = {:.4e} ddh/H = {:.4e} ddU= {:.4e}\n", record.number,
                     check->ddh, check->ddh_over_dh, check->ddh_over_h, check->ddu),
         true});
  }
  add_others(out, record.number);
  return out;
}

Measurement Monitors::on_stored_field(std::int64_t number) const {
  constexpr std::int64_t when_all_are_due = 0;
  Measurement out{number, {}, {}};
  add_spectra(out, when_all_are_due);
  add_others(out, when_all_are_due);
  return out;
}

}  // namespace trefoil
