#include "tune/workbench.h"

#include <cmath>
#include <ctime>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "config/action.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/hmc.h"
#include "hmc/term.h"
#include "hmc/zolotarev.h"
#include "results/output_folder.h"
#include "solvers/matrix_function.h"
#include "tune/rounding.h"

namespace trefoil::tune {
namespace {

// A long chain sees lower modes than a few trajectories do, and a wider range costs only a cheap pole.
constexpr double room_below_spectrum = 10;
constexpr double room_above_spectrum = 1.25;
constexpr double largest_dh_of_correction = 0.02;
// So small a correction is computed in single precision, at the usual action tolerance.
constexpr double largest_error_for_single_precision = 5e-6;
constexpr double eigenvalue_tolerance = 0.02;
constexpr int most_thermalising_trajectories = 60;
constexpr int turns_of_a_steady_plaquette = 6;

// Unrelated to the numbers that the chain has used, or will use.
RandomSettings probe_generator(const RandomSettings& chain) {
  return {Generator::philox, chain.seed ^ 0x74756e65U, chain.ranlux_level};
}

}  // namespace

double work_clock() {
  synchronise();
  timespec time{};
  clock_gettime(on_gpu() ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
  return ranks::broadcast_value(static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec));
}

Workbench::Workbench(const Input& input, const std::filesystem::path& folder, Clock clock)
    : clock_(clock),
      hmc_(input.hmc),
      simulation_(input, partition_that_fits(input)),
      random_(probe_generator(input.random), 0) {
  const FolderNames names{folder};
  const Start& start = input.run.start;
  std::string origin = start.file;
  if (simulation_.io.exists(names.checkpoint())) {
    origin = names.checkpoint();
    const std::optional<Provenance> provenance = simulation_.load(origin).labels.provenance;
    is_hot_or_cold_ =
        start.kind != StartKind::file && provenance && provenance->trajectory < input.run.thermalise;
  } else if (start.kind == StartKind::file) {
    simulation_.load(start.file, start.tile);
  } else {
    origin = start.kind == StartKind::hot ? "a hot start" : "a cold start";
    is_hot_or_cold_ = true;
    if (start.kind == StartKind::hot) random_.hot_start(links());
    if (start.kind == StartKind::cold) cold_start(links());
  }
  log::info("tuning on {}, with plaquette {:.6f}", origin, plaquette(links()));
}

double Workbench::seconds_of(const std::function<void()>& job) const {
  const double start = now();
  job();
  return now() - start;
}

std::unique_ptr<Term> Workbench::make(const MonomialSpec& term) {
  return term.type->make(term, hmc_, links(), solver());
}

RandomStream& Workbench::noise() {
  random_.begin_trajectory(number_);
  return random_;
}

TrajectoryRecord Workbench::trajectory(const HmcSpec& spec, bool thermalising, bool check_reversibility) {
  return Hmc(spec, links(), solver()).run({number_, thermalising, false, check_reversibility}, random_);
}

void Workbench::thermalise(const HmcSpec& spec, double seconds) {
  const double end = now() + seconds;
  double last = plaquette(links());
  double last_change = 0;
  int turns = 0;
  int count = 0;
  for (; count < most_thermalising_trajectories && turns < turns_of_a_steady_plaquette && now() < end;
       ++count) {
    const double next = trajectory(spec, true, false).plaquette;
    next_draw();
    if ((next - last) * last_change < 0) ++turns;
    last_change = next - last;
    last = next;
  }
  log::warning(
      "the field was not thermalised, so it got {} trajectories without accept step, to plaquette {:.6f}. "
      "Tune "
      "again once the chain is in equilibrium",
      count, last);
}

Probe Workbench::advance(const HmcSpec& spec, bool check_reversibility) {
  Probe probe{NAN, 0, check_reversibility ? INFINITY : 0};
  probe.seconds = seconds_of([&] {
    try {
      const TrajectoryRecord record = trajectory(spec, false, check_reversibility);
      probe.dh = record.dh;
      if (record.reversibility) probe.ddh = std::abs(record.reversibility->ddh);
      for (std::size_t i = 0; i < spec.monomials.size() && record.accepted; ++i) {
        if (const auto& range = record.monomials[i].spectrum) {
          SpectralRange& seen = seen_.try_emplace(spec.monomials[i].quark.name, *range).first->second;
          seen = seen.joined(*range);
        }
      }
    } catch (const NumericalError& error) {
      log::warning("a trial trajectory failed: {}", error.what());
    }
  });
  next_draw();
  log::debug("dH {:+.4g}, |ddH| {:.1e}, {:.3g} s", probe.dh, probe.ddh, probe.seconds);
  return probe;
}

Probe Workbench::rehearse(const HmcSpec& spec, bool check_reversibility) {
  GaugeField start(simulation_.lattice);
  start.copy_from(links());
  const Probe probe = advance(spec, check_reversibility);
  --number_;
  links().copy_from(start);
  return probe;
}

SpectralRange Workbench::spectrum(const Quark& quark) {
  Spinor start(simulation_.lattice, quark.is_doublet ? 2 : 1);
  noise().gaussian(start);
  SolverWork work;
  SpectralRange range =
      extreme_eigenvalues(solver().schur(dirac_parameters(quark)), start, eigenvalue_tolerance, work);
  if (seen_.contains(quark.name)) range = range.joined(seen_.at(quark.name));
  log::info("the spectrum of {} spans [{:.3g}, {:.3g}]", quark.name, range.low, range.high);
  return range;
}

QuarkFacts Workbench::quark_facts(const Input& input, std::int64_t volume) {
  QuarkFacts facts;
  for (const Quark& quark : input.quarks) {
    if (splits_in_rho(input.hmc, quark.name)) {
      facts.lowest_eigenvalue[quark.name] = spectrum(quark).low;
    } else if (has_corrected_rational(input.hmc, quark.name)) {
      SpectralRange range = spectrum(quark);
      // A larger lattice has lower modes, of which only the user can know.
      if (volume > simulation_.lattice.global_volume() && quark.rational) {
        range.low = std::min(range.low, room_below_spectrum * quark.rational->low);
      }
      facts.rational[quark.name] = rational_for(range, volume);
    } else if (quark.rational) {
      log::info("{} has no correction, so its rational approximation is part of the physics, and stays",
                quark.name);
    }
  }
  return facts;
}

// The correction's action is a sum over 12 V modes, each of which changes by about delta.
RationalRange rational_for(const SpectralRange& spectrum, std::int64_t volume) {
  RationalRange range{1, tidy(spectrum.low / room_below_spectrum), tidy(spectrum.high * room_above_spectrum)};
  double largest_error = largest_dh_of_correction / std::sqrt(12 * static_cast<double>(volume));
  if (on_gpu()) largest_error = std::min(largest_error, largest_error_for_single_precision);
  while (range.degree < config::max_degree && Zolotarev(range).delta() > largest_error) ++range.degree;
  return range;
}

}  // namespace trefoil::tune
