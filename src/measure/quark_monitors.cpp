#include "measure/quark_monitors.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "base/errors.h"
#include "base/log.h"
#include "communication/sums.h"
#include "hmc/monomial.h"
#include "measure/monitor_kernels.h"
#include "profile/profile.h"
#include "random/stream.h"
#include "solvers/matrix_function.h"

namespace trefoil {
namespace {

// Runs `work` in the profile's scope of a monitor, and names the monitor if it fails.
template <class Work>
auto as_monitor(const char* name, Work work) {
  const profile::Scope scope(name);
  try {
    return work();
  } catch (const NumericalError& error) {
    throw NumericalError(fmt::format("the {} monitor: {}", name, error.what()));
  }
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
  const Partition& partition = lattice.partition();
  const int mu = source.direction;
  const int extent = partition.global[mu];
  Extents slice = partition.local();
  slice[mu] = 1;
  const Sums sums(terms * extent);
  for (Extents first{}; first[mu] < partition.local()[mu]; ++first[mu]) {
    const int distance = (partition.origin()[mu] + first[mu] - source.slice + extent) % extent;
    launch(
        SliceBilinears{lattice.geometry(), Box(first, slice), propagator.even.view(), propagator.odd.view()},
        static_cast<int>(volume(slice)), sums.slot(terms * distance));
  }
  const std::vector<double> totals = sums.collect();
  const double per_site = extent / static_cast<double>(lattice.global_volume());
  Correlators result;
  for (std::size_t i = 0; i < totals.size(); i += terms) {
    result.pp.push_back(2 * per_site * totals[i]);
    result.pa.push_back(-4 * per_site * totals[i + 1]);
    result.p4.push_back(-4 * per_site * totals[i + 2]);
  }
  return result;
}

Correlators QuarkMonitors::from_wall(const Quark& quark, const SolverSettings& settings,
                                     const Wall& wall) const {
  FullSpinor source{Spinor(*lattice_), Spinor(*lattice_)};
  wall_source(source.even, source.odd, random_, wall);
  SolverWork work;
  const FullSpinor propagator = [&] {
    const profile::Scope scope("solve");
    return solver_->solve_full(dirac_parameters(quark), source, {settings, settings.action_tolerance}, work);
  }();
  log::debug("wall source at {} = {}: {} iterations, residual {:.2e}", "xyzt"[wall.direction], wall.slice,
             work.iterations, work.worst_residual);
  return contract(propagator, wall);
}

void QuarkMonitors::correlators(Measurement& out, const CorrelatorMonitor& settings,
                                std::span<const Wall> sources) const {
  as_monitor("correlators", [&] {
    solver_->begin(out.trajectory);
    MeasuredRow pp{"correlators/pp", {}};
    MeasuredRow pa{"correlators/pa", {}};
    MeasuredRow p4{"correlators/p4", {}};
    MeasuredRow slices{"correlators/source_slice", {}};
    for (const Wall& wall : sources) {
      const Correlators c = from_wall(settings.quark, settings.solver, wall);
      out.texts.push_back({correlator_file(settings, wall),
                           folded_lines(1, c.pp) + folded_lines(2, c.pa) + folded_lines(6, c.p4)});
      add_share(pp, c.pp, sources.size());
      add_share(pa, c.pa, sources.size());
      add_share(p4, c.p4, sources.size());
      slices.values.push_back(wall.slice);
    }
    out.rows.insert(out.rows.end(), {pp, pa, p4, slices});
  });
}

void QuarkMonitors::pion_norm(Measurement& out, const PionNormMonitor& settings, const Wall& source) const {
  const std::vector<double> pp = as_monitor("pion norm", [&] {
    solver_->begin(out.trajectory);
    return from_wall(settings.quark, settings.solver, source).pp;
  });
  const double mean = std::accumulate(pp.begin(), pp.end(), 0.0) / static_cast<double>(pp.size());
  out.rows.insert(out.rows.end(), {{"pion_norm/correlator", pp}, {"pion_norm/mean", {mean}}});
  out.texts.push_back(
      {fmt::format("pionnormcorrelator_finiteT.{:06d}", out.trajectory), folded_lines(1, pp)});
  out.texts.push_back({"pion_norm.data", fmt::format("{}\t {:.16e}\n", out.trajectory, mean), true});
}

// The start vector is always the same, so that the result is a function of the links alone.
SpectralRange QuarkMonitors::spectrum(const Quark& quark) const {
  // Well below the six printed digits, since a close pair of eigenvalues stalls the process for a while.
  constexpr double tolerance = 1e-7;
  const DiracParameters parameters = dirac_parameters(quark);
  Spinor start(*lattice_, parameters.flavours);
  RandomStream({Generator::philox, 0}, 0).gaussian(start);
  SolverWork work;
  const SpectralRange range = extreme_eigenvalues(solver_->schur(parameters), start, tolerance, work);
  log::debug("spectrum of {}: [{:.5e}, {:.5e}] after {} steps", quark.name, range.low, range.high,
             work.iterations);
  return range;
}

void QuarkMonitors::spectra(Measurement& out, std::span<const SpectrumSeries> due) const {
  std::map<std::string, SpectralRange> known;
  for (const SpectrumSeries& series : due) {
    const Quark& quark = series.quark;
    const RationalRange bounds = quark.rational.value();
    const auto [entry, is_new] = known.try_emplace(quark.name);
    SpectralRange& range = entry->second;
    if (is_new) {
      range = as_monitor("spectrum", [&] { return spectrum(quark); });
      out.rows.push_back({"spectrum/" + quark.name + "/lowest", {range.low}});
      out.rows.push_back({"spectrum/" + quark.name + "/highest", {range.high}});
      if (range.low < bounds.low || range.high > bounds.high) {
        log::warning(
            "the spectrum of '{}' after trajectory {}, [{:.4g}, {:.4g}], leaves its rational range [{}, {}]",
            quark.name, out.trajectory, range.low, range.high, bounds.low, bounds.high);
      }
    }
    // tmLQCD scales a doublet's spectrum to an upper bound of 1, and counts eight digits without the sign.
    const double unit = quark.is_doublet ? bounds.high : 1;
    out.texts.push_back(
        {fmt::format("monomial-{:02d}.data", series.file),
         fmt::format("{:0{}d} {:.5e} {:.5e} {:.5e} {:.5e}\n", out.trajectory, out.trajectory < 0 ? 9 : 8,
                     range.low / unit, range.high / unit, bounds.low / unit, bounds.high / unit),
         true});
  }
}

}  // namespace trefoil
