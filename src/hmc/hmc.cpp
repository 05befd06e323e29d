#include "hmc/hmc.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/log.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/schedule.h"
#include "hmc/term.h"
#include "hmc/term_type.h"
#include "profile/profile.h"
#include "random/stream.h"

namespace trefoil {
namespace {

constexpr double seconds_between_progress_lines = 60;

// The terms of the Hamiltonian. Differences are taken term by term, which keeps their digits.
struct Energies {
  double kinetic = 0;
  std::vector<double> terms;

  double minus(const Energies& start) const {
    double change = kinetic - start.kinetic;
    for (std::size_t i = 0; i < terms.size(); ++i) change += terms[i] - start.terms[i];
    return change;
  }
};

// The gauge action is term 0.
MonomialRecord& of_term(TrajectoryRecord& record, std::size_t term) {
  return term == 0 ? record.gauge : record.monomials[term - 1];
}

}  // namespace

class Hmc::Trajectory {
 public:
  Trajectory(HmcSpec spec, GaugeField& links, QuarkSolver& solver)
      : spec_(std::move(spec)),
        specs_(terms_of(spec_)),
        links_(links),
        solver_(solver),
        start_(links.lattice()),
        momenta_(links.lattice()) {
    for (const MonomialSpec& term : specs_) terms_.push_back(term.type->make(term, spec_, links, solver));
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
      for (const auto& term : terms_) term->drop_pseudofermion();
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
    solver_.begin();
    last_progress_ = profile::now();

    const Energies initial = heat_baths(random, record);
    integrate(spec_.integrator.length, record, [&](const Step& step, ForceUse use) {
      if (request.between_steps && step.outer_steps > 0) return watched_kick(step, request, initial, record);
      kick(momenta_, step.sizes, use, record);
    });
    const Energies final = energies(record);
    record.kinetic_change = final.kinetic - initial.kinetic;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      of_term(record, i).action_change = final.terms[i] - initial.terms[i];
      of_term(record, i).spectrum = terms_[i]->spectrum();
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
        solver_.begin();
        measure_forces(record);
      }
      links_.copy_from(end);
      record.seconds = -scope.seconds();
    }
    return record;
  }

  TrajectoryRecord empty_record() const {
    TrajectoryRecord record;
    record.monomials.resize(spec_.monomials.size());
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      of_term(record, i).name = specs_[i].name;
      of_term(record, i).level = specs_[i].level;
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
    std::vector<double> actions(terms_.size());
    const auto draw = [&](std::size_t i) {
      SolverWork& work = of_term(record, i).action;
      as_monomial(specs_[i].name, work, [&] { actions[i] = terms_[i]->heat_bath(random, work); });
      of_term(record, i).start_spectrum = terms_[i]->spectrum();
    };
    draw(0);
    for (const int monomial : heat_bath_order(spec_)) draw(monomial + 1);
    random.gaussian(momenta_);
    return {kinetic_energy(momenta_), actions};
  }

  Energies energies(TrajectoryRecord& record) {
    const profile::Scope scope("final actions");
    std::vector<double> actions(terms_.size());
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      SolverWork& work = of_term(record, i).action;
      as_monomial(specs_[i].name, work, [&] { actions[i] = terms_[i]->action(work); });
    }
    return {kinetic_energy(momenta_), actions};
  }

  void integrate(double length, TrajectoryRecord& record,
                 const std::function<void(const Step&, ForceUse)>& plain_kick) {
    const profile::Scope scope("molecular dynamics");
    const Schedule schedule({length, spec_.integrator.levels});
    for (const Step& step : schedule.steps()) {
      if (step.kind == Step::Kind::drift) drift(links_, momenta_, step.size);
      if (step.kind == Step::Kind::kick)
        plain_kick(step, &step == &schedule.steps().back() ? ForceUse::closing : ForceUse::kick);
      if (step.kind == Step::Kind::gradient_kick) gradient_kick(step, record);
      if (profile::now() - last_progress_ > seconds_between_progress_lines) {
        last_progress_ = profile::now();
        log::info("  step {} of {}", &step - schedule.steps().data() + 1, schedule.steps().size());
      }
    }
  }

  // target -= sum over the levels of size * force
  void kick(MomentumField& target, const std::vector<double>& sizes, ForceUse use, TrajectoryRecord& record) {
    Kick forces{target, use};
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double size = sizes[specs_[i].level];
      if (size != 0 && specs_[i].type->has_force())
        terms_[i]->add_force(forces, -size, of_term(record, i).force);
    }
    forces.finish(solver_, links_);
  }

  // The momenta between two steps are those half way through the kick that joins them.
  void watched_kick(const Step& step, const TrajectoryRequest& request, const Energies& initial,
                    TrajectoryRecord& record) {
    MomentumField change(links_.lattice());
    kick(change, step.sizes, ForceUse::kick, record);
    trefoil::kick(momenta_, change, -0.5);
    request.between_steps(step.outer_steps, [&] {
      const profile::Scope scope("energies on the way");
      Energies now{kinetic_energy(momenta_), initial.terms};
      SolverWork uncounted;
      for (std::size_t i = 0; i < terms_.size(); ++i) {
        if (specs_[i].type->has_force()) now.terms[i] = terms_[i]->action(uncounted);
      }
      return now.minus(initial);
    });
    trefoil::kick(momenta_, change, -0.5);
  }

  void gradient_kick(const Step& step, TrajectoryRecord& record) {
    std::vector<double> sizes(spec_.integrator.levels.size());
    std::optional<MomentumField> displacement(links_.lattice());
    sizes[step.level] = step.displacement;
    kick(*displacement, sizes, ForceUse::probe, record);
    GaugeField undisplaced(links_.lattice());
    undisplaced.copy_from(links_);
    drift(links_, *displacement, 1);
    displacement.reset();
    sizes[step.level] = step.size;
    kick(momenta_, sizes, ForceUse::displaced, record);
    links_.copy_from(undisplaced);
  }

  Reversibility integrate_back(const GaugeField& start, const Energies& initial, double dh) {
    const profile::Scope scope("reversibility");
    TrajectoryRecord uncounted = empty_record();
    integrate(-spec_.integrator.length, uncounted,
              [&](const Step& step, ForceUse use) { kick(momenta_, step.sizes, use, uncounted); });
    const double ddh = energies(uncounted).minus(initial);
    // tmLQCD's H has the gauge action with the opposite sign.
    const double h =
        std::accumulate(initial.terms.begin() + 1, initial.terms.end(), initial.kinetic - initial.terms[0]);
    return {ddh, ddh / dh, ddh / h, link_distance(links_, start)};
  }

  void measure_forces(TrajectoryRecord& record) {
    const profile::Scope scope("force sizes");
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (!specs_[i].type->has_force()) continue;
      momenta_.clear();
      Kick force{momenta_};
      SolverWork uncounted;
      terms_[i]->add_force(force, 1, uncounted);
      force.finish(solver_, links_);
      const SquaredForce squared = squared_force(momenta_);
      of_term(record, i).force_size = {squared.mean, squared.max};
    }
  }

  HmcSpec spec_;
  std::vector<MonomialSpec> specs_;  // of terms_
  GaugeField& links_;
  QuarkSolver& solver_;
  GaugeField start_;
  MomentumField momenta_;
  std::vector<std::unique_ptr<Term>> terms_;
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
