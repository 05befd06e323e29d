#include "tune/workbench.h"

#include <cmath>
#include <ctime>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/hmc.h"
#include "hmc/term.h"
#include "hmc/zolotarev.h"
#include "results/output_folder.h"
#include "run/resources.h"
#include "solvers/matrix_function.h"
#include "tune/acceptance.h"
#include "tune/rounding.h"

namespace trefoil::tune {
namespace {

// A long chain sees lower modes than a few trajectories do. Where they are few among many, the range need not
// hold them, and they only lower its floor.
constexpr double room_below_spectrum = 10;
constexpr double steady_range_over_spectrum = 1.05;
// The highest eigenvalue belongs to a local mode. On 24^3 x 48 it is mostly 3.1, and now and then 3.7.
constexpr double room_above_spectrum = 1.5;
// A mode below a polynomial's interval costs acceptance, and one above it a second solve. The ends of the
// spectrum move less on a large lattice, where the few modes just below the interval are worth its shorter
// polynomial.
constexpr std::array polynomial_margins{0.65, 1.25};
constexpr std::array steady_polynomial_margins{1.1, 1.18};
constexpr std::int64_t fewest_sites_of_a_steady_spectrum = 1 << 17;
constexpr double largest_dh_of_correction = 0.05;
constexpr double eigenvalue_tolerance = 0.02;
constexpr int most_thermalising_trajectories = 60;
constexpr int most_energies = 8;  // along a trajectory
constexpr double hopeless_dh = 1000;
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

Workbench::Workbench(const Input& input, const std::filesystem::path& folder, Clock clock, std::int64_t draws)
    : clock_(clock),
      input_(input),
      available_bytes_(-ranks::max(-static_cast<double>(free_memory()))),
      simulation_(input, partition_that_fits(input)),
      random_(probe_generator(input.random), 0),
      number_(draws) {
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
  next_draw();
}

double Workbench::seconds_of(const std::function<void()>& job) const {
  const double start = now();
  job();
  return now() - start;
}

std::unique_ptr<Term> Workbench::make(const MonomialSpec& term) {
  return term.type->make(term, hmc(), links(), solver());
}

void Workbench::next_draw() {
  random_.begin_trajectory(++number_);
  solver().begin();
}

bool Workbench::fits(const MonomialSpec& term) const {
  Input larger = input_;
  larger.hmc.monomials.push_back(term);
  return !on_gpu() ||
         static_cast<double>(estimate_field_memory(larger, simulation_.lattice.partition(), true) +
                             runtime_allowance) <= available_bytes_;
}

bool Workbench::fits_multigrid() const {
  const auto light = std::ranges::find_if(input_.quarks, [](const Quark& quark) { return !quark.rational; });
  if (light == input_.quarks.end()) return false;
  const bool does = fits({.quark = *light, .solver = {.method = SolverMethod::multigrid, .precision = {}}});
  if (!does) log::info("multigrid is left out, for lack of memory");
  return does;
}

TrajectoryRecord Workbench::trajectory(const HmcSpec& spec, TrajectoryRequest request) {
  request.number = number_;
  return Hmc(spec, links(), solver()).run(request, random_);
}

void Workbench::thermalise(const HmcSpec& spec, double seconds, const std::function<void()>& before_each) {
  const double end = now() + seconds;
  double last = plaquette(links());
  double last_change = 0;
  int turns = 0;
  int count = 0;
  for (; count < most_thermalising_trajectories && turns < turns_of_a_steady_plaquette && now() < end;
       ++count) {
    before_each();
    const double next = trajectory(spec, {.thermalising = true}).plaquette;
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
  const int steps = spec.integrator.levels.back().steps;
  const int stride = (steps + most_energies - 1) / most_energies;
  std::map<double, double> energies{{0, 0}};
  double start = now();
  const auto between_steps = [&](int done, const std::function<double()>& change_of_h) {
    if (done % stride != 0) return;
    double& energy = energies[static_cast<double>(done) / steps];
    start += seconds_of([&] { energy = change_of_h(); });
    if (!(std::abs(energy) < hopeless_dh)) throw NumericalError("the integrator is unstable");
  };
  Probe probe{hopeless_dh};
  try {
    const TrajectoryRecord record =
        trajectory(spec, {.check_reversibility = check_reversibility, .between_steps = between_steps});
    probe = {record.dh, 0, now() - start, record.reversibility ? std::abs(record.reversibility->ddh) : 0};
    double unforced = 0;
    std::string times = fmt::format("gauge {:.2g}", record.gauge.force.seconds);
    for (std::size_t i = 0; i < spec.monomials.size(); ++i) {
      const MonomialRecord& m = record.monomials[i];
      if (!spec.monomials[i].type->has_force()) unforced += m.action_change;
      times +=
          fmt::format(", {} {:.2g} + {:.2g}", describe(spec.monomials[i]), m.force.seconds, m.action.seconds);
    }
    energies[1] = record.dh - unforced;
    probe.chance = chance_along(energies, unforced);
    std::string on_the_way;
    for (const auto& [time, change] : energies) on_the_way += fmt::format(" {:+.2g}", change);
    log::info("dH {:+.3g} in {:.3g} s{}; on the way{}; without a force {:+.2g}", probe.dh, probe.seconds,
              check_reversibility ? fmt::format(", with the way back to |ddH| {:.1e}", probe.ddh) : "",
              on_the_way, unforced);
    log::write(probe.seconds > 1 ? log::Level::info : log::Level::debug,
               "  seconds for forces + actions: " + times);
  } catch (const NumericalError& error) {
    log::warning("a trial trajectory failed: {}", error.what());
  }
  next_draw();
  return probe;
}

SpectralRange Workbench::spectrum(const Quark& quark) {
  Spinor start(simulation_.lattice, quark.is_doublet ? 2 : 1);
  noise().gaussian(start);
  SolverWork work;
  const SpectralRange range =
      extreme_eigenvalues(solver().schur(dirac_parameters(quark)), start, eigenvalue_tolerance, work);
  log::info("the spectrum of {} spans [{:.3g}, {:.3g}]", quark.name, range.low, range.high);
  return range;
}

QuarkFacts Workbench::quark_facts(const Input& input, std::int64_t volume) {
  QuarkFacts facts;
  for (const Quark& quark : input.quarks) {
    if (splits_in_rho(input.hmc, quark.name)) {
      facts.lowest_eigenvalue[quark.name] = spectrum(quark).low;
    } else if (has_corrected_rational(input.hmc, quark.name)) {
      const SpectralRange range = spectrum(quark);
      const bool is_steady = simulation_.lattice.global_volume() >= fewest_sites_of_a_steady_spectrum;
      const auto [below, above] = is_steady ? steady_polynomial_margins : polynomial_margins;
      facts.polynomial[quark.name] = {tidy(below * range.low), tidy(above * range.high)};
      // A larger lattice has lower modes, of which only the user can know.
      const bool is_scaled = volume > simulation_.lattice.global_volume() && quark.rational;
      facts.rational[quark.name] =
          rational_for(range, volume, is_steady, is_scaled ? quark.rational->lowest_allowed() : range.low);
    } else if (quark.rational) {
      log::info("{} has no correction, so its rational approximation is part of the physics, and stays",
                quark.name);
    }
  }
  return facts;
}

// The correction's action is a sum over 12 V modes, each of which changes by about delta.
RationalRange rational_for(const SpectralRange& spectrum, std::int64_t volume, bool is_steady,
                           double down_to) {
  const double floor = std::min(tidy(spectrum.low / room_below_spectrum), down_to);
  RationalRange range{1, tidy(is_steady ? steady_range_over_spectrum * spectrum.low : floor),
                      tidy(room_above_spectrum * spectrum.high)};
  if (is_steady) range.floor = floor;
  const double largest_error = largest_dh_of_correction / std::sqrt(12 * static_cast<double>(volume));
  while (range.degree < config::max_degree && Zolotarev(range).delta() > largest_error) ++range.degree;
  return range;
}

}  // namespace trefoil::tune
