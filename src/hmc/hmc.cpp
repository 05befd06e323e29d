#include "hmc/hmc.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/log.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/monomial.h"
#include "hmc/schedule.h"
#include "profile/profile.h"
#include "random/stream.h"

namespace trefoil {
namespace {

constexpr double seconds_between_progress_lines = 60;

// The terms of the Hamiltonian. Differences are taken term by term, which keeps their digits.
struct Energies {
  double kinetic = 0;
  double gauge = 0;
  std::vector<double> monomials;

  double minus(const Energies& start) const {
    double change = (kinetic - start.kinetic) + (gauge - start.gauge);
    for (std::size_t i = 0; i < monomials.size(); ++i) change += monomials[i] - start.monomials[i];
    return change;
  }
};

ForceSize size_of(const MomentumField& force) {
  const SquaredForce squared = squared_force(force);
  return {squared.mean, squared.max};
}

}  // namespace

class Hmc::Trajectory {
 public:
  Trajectory(HmcSpec spec, GaugeField& links, QuarkSolver& solver)
      : spec_(std::move(spec)),
        links_(links),
        solver_(solver),
        start_(links.lattice()),
        momenta_(links.lattice()) {
    for (const MonomialSpec& monomial : spec_.monomials)
      monomials_.push_back(Monomial::make(monomial, solver));
  }

  TrajectoryRecord run(const TrajectoryRequest& request, RandomStream& random) {
    const profile::Scope scope("trajectory");
    start_.copy_from(links_);
    try {
      TrajectoryRecord record = propose(request, random, start_);
      if (record.accepted) {
        project_to_su3(links_);
      } else {
        undo();
      }
      for (const auto& monomial : monomials_) monomial->drop_pseudofermion();
      const LoopAverages loops = loop_averages(links_);
      record.plaquette = loops.plaquette;
      record.rectangle = loops.rectangle;
      record.seconds += scope.seconds();
      return record;
    } catch (const NumericalError&) {
      undo();
      throw;
    }
  }

  void undo() { links_.copy_from(start_); }

 private:
  // Leaves the links at the end point, and minus the time of the checks in `seconds`.
  TrajectoryRecord propose(const TrajectoryRequest& request, RandomStream& random, const GaugeField& start) {
    TrajectoryRecord record = empty_record();
    record.number = request.number;
    record.thermalising = request.thermalising;
    random.begin_trajectory(request.number);
    solver_.begin(request.number);
    last_progress_ = profile::now();

    const Energies initial = heat_baths(random, record);
    integrate(spec_.integrator.length, record);
    const Energies final = energies(record);
    record.kinetic_change = final.kinetic - initial.kinetic;
    record.gauge.action_change = final.gauge - initial.gauge;
    for (std::size_t i = 0; i < monomials_.size(); ++i) {
      record.monomials[i].action_change = final.monomials[i] - initial.monomials[i];
      record.monomials[i].spectrum = monomials_[i]->spectrum();
    }
    record.dh = final.minus(initial);
    if (!std::isfinite(record.dh)) throw NumericalError(culprit(record) + ": its part of dH is not a number");
    record.accepted = std::exp(-record.dh) > random.uniform() || request.thermalising;

    // The checks come last, so that nothing they leave in the solver can reach the chain.
    if (request.check_reversibility || request.measure_forces) {
      const profile::Scope scope("checks");
      GaugeField end(links_.lattice());
      end.copy_from(links_);
      if (request.check_reversibility) record.reversibility = integrate_back(start, initial, record.dh);
      if (request.measure_forces) {
        links_.copy_from(start);
        solver_.begin(request.number);
        measure_forces(record);
      }
      links_.copy_from(end);
      record.seconds = -scope.seconds();
    }
    return record;
  }

  TrajectoryRecord empty_record() const {
    TrajectoryRecord record;
    record.gauge.name = "gauge";
    record.gauge.level = spec_.gauge_level;
    for (const MonomialSpec& monomial : spec_.monomials) {
      record.monomials.emplace_back().name = monomial.name;
      record.monomials.back().level = monomial.level;
    }
    return record;
  }

  static std::string culprit(const TrajectoryRecord& record) {
    for (const MonomialRecord& monomial : record.monomials) {
      if (!std::isfinite(monomial.action_change)) return "monomial " + monomial.name;
    }
    return "the gauge action";
  }

  Energies heat_baths(RandomStream& random, TrajectoryRecord& record) {
    const profile::Scope scope("heat baths");
    std::vector<double> actions(monomials_.size());
    for (const int i : heat_bath_order(spec_)) {
      SolverWork& work = record.monomials[i].action;
      as_monomial(spec_.monomials[i].name, work, [&] {
        Spinor eta(links_.lattice(), monomials_[i]->flavours());
        random.gaussian(eta);
        actions[i] = monomials_[i]->heat_bath(eta, work);
      });
    }
    random.gaussian(momenta_);
    return {kinetic_energy(momenta_), gauge_action(links_, spec_.gauge), actions};
  }

  Energies energies(TrajectoryRecord& record) {
    const profile::Scope scope("final actions");
    std::vector<double> actions(monomials_.size());
    for (std::size_t i = 0; i < monomials_.size(); ++i) {
      SolverWork& work = record.monomials[i].action;
      as_monomial(spec_.monomials[i].name, work, [&] { actions[i] = monomials_[i]->action(work); });
    }
    return {kinetic_energy(momenta_), gauge_action(links_, spec_.gauge), actions};
  }

  void integrate(double length, TrajectoryRecord& record) {
    const profile::Scope scope("molecular dynamics");
    const Schedule schedule({length, spec_.integrator.levels});
    for (const Step& step : schedule.steps()) {
      if (step.kind == Step::Kind::drift) drift(links_, momenta_, step.size);
      if (step.kind == Step::Kind::kick) kick(momenta_, step.sizes, ForceUse::kick, record);
      if (step.kind == Step::Kind::gradient_kick) gradient_kick(step, record);
      if (profile::now() - last_progress_ > seconds_between_progress_lines) {
        last_progress_ = profile::now();
        log::info("  step {} of {}", &step - schedule.steps().data() + 1, schedule.steps().size());
      }
    }
  }

  // target -= sum over the levels of size * force
  void kick(MomentumField& target, const std::vector<double>& sizes, ForceUse use, TrajectoryRecord& record) {
    if (sizes[spec_.gauge_level] != 0) {
      const profile::Scope scope("gauge");
      gauge_kick(target, links_, spec_.gauge, sizes[spec_.gauge_level]);
      record.gauge.force.seconds += scope.seconds();
    }
    FermionForce force(target);
    std::vector<System> batch;
    for (std::size_t i = 0; i < monomials_.size(); ++i) {
      const double size = sizes[spec_.monomials[i].level];
      if (size == 0 || !monomials_[i]->has_force()) continue;
      batch.push_back(monomials_[i]->force_system(force, -size, record.monomials[i].force, use));
    }
    solver_.solve(batch);
    force.finish(links_);
  }

  void gradient_kick(const Step& step, TrajectoryRecord& record) {
    std::vector<double> sizes(spec_.integrator.levels.size());
    GaugeField undisplaced(links_.lattice());
    {
      MomentumField displacement(links_.lattice());
      sizes[step.level] = step.displacement;
      kick(displacement, sizes, ForceUse::probe, record);
      undisplaced.copy_from(links_);
      drift(links_, displacement, 1);
    }
    sizes[step.level] = step.size;
    kick(momenta_, sizes, ForceUse::displaced, record);
    links_.copy_from(undisplaced);
  }

  Reversibility integrate_back(const GaugeField& start, const Energies& initial, double dh) {
    const profile::Scope scope("reversibility");
    TrajectoryRecord uncounted = empty_record();
    integrate(-spec_.integrator.length, uncounted);
    const double ddh = energies(uncounted).minus(initial);
    // tmLQCD's H has the gauge action with the opposite sign.
    const double h =
        std::accumulate(initial.monomials.begin(), initial.monomials.end(), initial.kinetic - initial.gauge);
    return {ddh, ddh / dh, ddh / h, link_distance(links_, start)};
  }

  void measure_forces(TrajectoryRecord& record) {
    const profile::Scope scope("force sizes");
    momenta_.clear();
    gauge_kick(momenta_, links_, spec_.gauge, 1);
    record.gauge.force_size = size_of(momenta_);
    for (std::size_t i = 0; i < monomials_.size(); ++i) {
      if (!monomials_[i]->has_force()) continue;
      momenta_.clear();
      FermionForce force(momenta_);
      SolverWork uncounted;
      monomials_[i]->add_force(force, 1, uncounted);
      force.finish(links_);
      record.monomials[i].force_size = size_of(momenta_);
    }
  }

  HmcSpec spec_;
  GaugeField& links_;
  QuarkSolver& solver_;
  GaugeField start_;
  MomentumField momenta_;
  std::vector<std::unique_ptr<Monomial>> monomials_;
  double last_progress_ = 0;
};

Hmc::Hmc(const HmcSpec& spec, GaugeField& links, QuarkSolver& solver)
    : trajectory_(std::make_unique<Trajectory>(spec, links, solver)) {}

Hmc::~Hmc() = default;

TrajectoryRecord Hmc::run(const TrajectoryRequest& request, RandomStream& random) {
  return trajectory_->run(request, random);
}

void Hmc::undo() { trajectory_->undo(); }

std::vector<int> heat_bath_order(const HmcSpec& spec) {
  std::vector<int> order(spec.monomials.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return spec.monomials[a].level < spec.monomials[b].level; });
  return order;
}

}  // namespace trefoil
