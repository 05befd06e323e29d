#include "measure/correlators.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/log.h"
#include "measure/monitor_kernels.h"
#include "measure/slice_sums.h"
#include "profile/profile.h"

namespace trefoil {
namespace {

// How often a monitor is due in the trajectories from `first` up to, but without, `end`.
std::int64_t times_due(int every, std::int64_t first, std::int64_t end) {
  if (every <= 0 || end <= first) return 0;
  return (end + every - 1) / every - (first + every - 1) / every;
}

// Correlators and pion norm of one name share tmLQCD's stream of slices. The place in it is counted, not
// stored.
Wall random_wall(const Watched& watched, const std::string& name, std::int64_t number, int sample,
                 int direction) {
  const auto* correlators = find_monitor<CorrelatorMonitor>(watched.monitors, name);
  const auto* pion_norm = find_monitor<PionNormMonitor>(watched.monitors, name);
  const bool temporal = direction == time_direction;
  const bool pion_norm_first = pion_norm != nullptr && pion_norm->before_correlators;
  const std::int64_t first = watched.first_trajectory;
  std::int64_t earlier = sample;
  if (correlators != nullptr && !correlators->all_time_slices)
    earlier += correlators->samples *
               times_due(correlators->every, first, number + (temporal || pion_norm_first ? 0 : 1));
  if (pion_norm != nullptr)
    earlier += times_due(pion_norm->every, first, number + (temporal && pion_norm_first ? 1 : 0));
  Wall wall{number, sample, direction};
  wall.slice = random_slice(watched.random, wall, watched.links.lattice().partition().global[direction],
                            first, earlier);
  return wall;
}

// Lines of C(d) and C(-d). The second is left at zero where the two are the same.
std::string folded_lines(int code, const std::vector<double>& correlator) {
  const std::size_t extent = correlator.size();
  std::string text;
  for (std::size_t d = 0; d <= extent / 2; ++d) {
    const double backwards = d == 0 || d == extent / 2 ? 0 : correlator[extent - d];
    text += fmt::format("{}  1  {}  {:e}  {:e}\n", code, d, correlator[d], backwards);
  }
  return text;
}

std::string correlator_file(const CorrelatorMonitor& settings, const Wall& wall) {
  if (settings.all_time_slices) return fmt::format("onlinemeas.t{:03d}.{:06d}", wall.slice, wall.trajectory);
  if (settings.samples > 1) return fmt::format("onlinemeas.s{:03d}.{:06d}", wall.sample, wall.trajectory);
  return fmt::format("onlinemeas.{:06d}", wall.trajectory);
}

void add_share(MeasuredRow& mean, const std::vector<double>& values, std::size_t shares) {
  mean.values.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) mean.values[i] += values[i] / static_cast<double>(shares);
}

}  // namespace

Correlators contract(const FullSpinor& propagator, const Wall& source) {
  constexpr int terms = SliceBilinears::count;
  const Lattice& lattice = propagator.even.lattice();
  const int extent = lattice.partition().global[source.direction];
  const std::vector<double> totals =
      slice_sums(lattice, source.direction, source.slice,
                 SliceBilinears{lattice.geometry(), {}, propagator.even.view(), propagator.odd.view()});
  const double per_site = extent / static_cast<double>(lattice.global_volume());
  Correlators result;
  for (std::size_t i = 0; i < totals.size(); i += terms) {
    result.pp.push_back(2 * per_site * totals[i]);
    result.pa.push_back(-4 * per_site * totals[i + 1]);
    result.p4.push_back(-4 * per_site * totals[i + 2]);
  }
  return result;
}

config::Key WallMonitor::quark_key(const MonitorContext& context) {
  const auto require_light = [this](const config::Node& node) {
    if (quark.is_doublet)
      refuse(node,
             fmt::format("'{}' is a non-degenerate doublet, which this monitor cannot use", quark.name));
  };
  const std::vector<Quark>& sea = context.quarks;
  const auto first_light = [&sea] {
    return std::ranges::find_if(sea, [](const Quark& q) { return !q.rational; });
  };
  constexpr const char* words = "the first quark without a rational approximation";
  return config::Key("quark", then(valence_quark(quark, context), require_light),
                     "A sea quark by name, or the parameters of a valence quark.")
      .required_if([this, &sea, first_light] { return every > 0 && first_light() == sea.end(); }, words)
      .otherwise(words, [this, first_light] {
        if (every > 0) quark = *first_light();
      });
}

WorkSpace WallMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  return propagator_space(rank, dirac_parameters(quark), solver, wall_count(rank.partition.global));
}

// RANLUX has a slice only where the correlators draw one.
Wall wall_like_correlators(const Watched& watched, std::int64_t number, int sample) {
  const auto* correlators = find_monitor<CorrelatorMonitor>(watched.monitors);
  if (correlators != nullptr && correlators->is_due(number) && !correlators->all_time_slices &&
      sample < correlators->samples)
    return random_wall(watched, "", number, sample, time_direction);
  Wall wall{number, sample, time_direction};
  wall.slice = random_slice({Generator::philox, watched.random.seed}, wall,
                            watched.links.lattice().partition().global[time_direction], 0, 0);
  return wall;
}

std::vector<Correlators> WallMonitor::from_walls(const Watched& watched, std::span<const Wall> walls) const {
  const Lattice& lattice = watched.links.lattice();
  const SchurOperator q = watched.solver.schur(dirac_parameters(quark));
  std::vector<Correlators> results(walls.size());
  std::vector<System> batch;
  SolverWork work;
  for (std::size_t i = 0; i < walls.size(); ++i) {
    const auto source = [&, i] {
      FullSpinor field(lattice);
      wall_source(field.even, field.odd, watched.random, walls[i]);
      return field;
    };
    const auto then = [&, i](const FullSpinor& propagator) { results[i] = contract(propagator, walls[i]); };
    batch.push_back({q, {solver, solver.action_tolerance}, &work, FullInverse{source, then}});
  }
  const profile::Scope scope("solve");
  watched.solver.solve(batch);
  log::debug("{} wall sources: {} iterations, residual {:.2e}", walls.size(), work.iterations,
             work.worst_residual);
  return results;
}

std::vector<config::Key> CorrelatorMonitor::keys(const MonitorContext& context) {
  return {quark_key(context),
          {"samples", config::integer(samples, 1, 1000), "Noise sources, each on a random time slice."},
          {"all_time_slices", config::flag(all_time_slices),
           "One source on every time slice, in place of the samples."},
          monitor_solver_key(solver, context)};
}

void CorrelatorMonitor::measure(Measurement& out, const Watched& watched,
                                const Occasion& /*occasion*/) const {
  std::vector<Wall> walls(wall_count(watched.links.lattice().partition().global));
  for (int i = 0; i < std::ssize(walls); ++i) {
    walls[i] = all_time_slices ? Wall{out.trajectory, 0, time_direction, i}
                               : random_wall(watched, name, out.trajectory, i, time_direction);
  }
  MeasuredRow pp{"pp", {}};
  MeasuredRow pa{"pa", {}};
  MeasuredRow p4{"p4", {}};
  MeasuredRow slices{"source_slice", {}};
  for (const Correlators& c : from_walls(watched, walls)) {
    const Wall& wall = walls[slices.values.size()];
    out.texts.push_back({correlator_file(*this, wall),
                         folded_lines(1, c.pp) + folded_lines(2, c.pa) + folded_lines(6, c.p4)});
    add_share(pp, c.pp, walls.size());
    add_share(pa, c.pa, walls.size());
    add_share(p4, c.p4, walls.size());
    slices.values.push_back(wall.slice);
  }
  out.rows = {pp, pa, p4, slices};
}

std::vector<config::Key> PionNormMonitor::keys(const MonitorContext& context) {
  return {quark_key(context),
          config::Key("before_correlators", config::flag(before_correlators),
                      "Draws its slice before the correlators draw theirs.")
              .written_if([this] { return before_correlators; }),
          monitor_solver_key(solver, context)};
}

void PionNormMonitor::measure(Measurement& out, const Watched& watched, const Occasion& /*occasion*/) const {
  constexpr int z_direction = 2;
  watched.solver.begin();  // tmLQCD's operator here has no clover term, and so other low modes
  const std::array wall{random_wall(watched, name, out.trajectory, 0, z_direction)};
  const std::vector<double> pp = from_walls(watched, wall).front().pp;
  const double mean = std::accumulate(pp.begin(), pp.end(), 0.0) / static_cast<double>(pp.size());
  out.rows = {{"correlator", pp}, {"mean", {mean}}};
  out.texts.push_back(
      {fmt::format("pionnormcorrelator_finiteT.{:06d}", out.trajectory), folded_lines(1, pp)});
  out.texts.push_back({"pion_norm.data", fmt::format("{}\t {:.16e}\n", out.trajectory, mean), true});
}

std::shared_ptr<Monitor> new_correlator_monitor() { return std::make_shared<CorrelatorMonitor>(); }
std::shared_ptr<Monitor> new_pion_norm_monitor() { return std::make_shared<PionNormMonitor>(); }

}  // namespace trefoil
