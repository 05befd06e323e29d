#include "measure/reweighting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "base/errors.h"
#include "base/log.h"
#include "dirac/fermion_force.h"
#include "dirac/quark_keys.h"
#include "lattice/linear_algebra.h"
#include "measure/noise.h"
#include "profile/profile.h"
#include "solvers/tridiagonal.h"

namespace trefoil {
namespace {

// The variance of an estimate is finite if M^+ M, or (M + M^+) / 2, has no eigenvalue at or below this.
constexpr double variance_limit = 0.5;

bool is_degenerate(const Quark& quark) { return !quark.is_doublet && !quark.rational; }

Quark between(const QuarkShift& shift, double fraction) {
  Quark quark = shift.from;
  for (double Quark::*parameter : {&Quark::kappa, &Quark::mu, &Quark::mu_sigma, &Quark::mu_delta})
    quark.*parameter = std::lerp(shift.from.*parameter, shift.to.*parameter, fraction);
  return quark;
}

// What is not given stays as it is simulated.
config::Binding target_keys(QuarkShift& shift) {
  const auto key = [&shift](const char* name, double Quark::*parameter, config::Bounds bounds,
                            const char* help) {
    return config::Key(name, real(shift.to.*parameter, bounds), help)
        .otherwise("as simulated")
        .written_if([&shift, parameter] { return shift.to.*parameter != shift.from.*parameter; });
  };
  const auto is_doublet = [&shift] { return shift.from.is_doublet; };
  constexpr const char* no_doublet = "only a non-degenerate doublet has this key";
  return config::mapping({
      key("kappa", &Quark::kappa, {0, 1, true}, "The hopping parameter."),
      key("mu", &Quark::mu, {}, "The twisted mass a mu.")
          .only_if([&shift] { return is_degenerate(shift.from); },
                   "a quark with a rational approximation has no mu"),
      key("mu_sigma", &Quark::mu_sigma, {}, "The mean twisted mass of a doublet.")
          .only_if(is_doublet, no_doublet),
      key("mu_delta", &Quark::mu_delta, {}, "The mass splitting of a doublet.")
          .only_if(is_doublet, no_doublet),
  });
}

config::Binding target_table(std::vector<QuarkShift>& shifts, const std::vector<Quark>& sea) {
  using config::Node;
  const auto shape = [] {
    return config::Shape{.type = config::Shape::Type::table,
                         .parts = {config::sample_of<QuarkShift>(target_keys)()}};
  };
  const auto read = [&shifts, &sea, shape](const Node& node) {
    if (node.kind != Node::Kind::mapping) refuse_shape(node, shape());
    if (node.children.empty()) refuse(node, "name at least one sea quark, as in {light: {mu: 0.001}}");
    for (const Node& child : node.children) {
      QuarkShift& shift = shifts.emplace_back();
      config::quark_reference(shift.from, sea)
          .read({.kind = Node::Kind::scalar, .text = child.key, .origin = child.origin, .path = node.path});
      shift.to = shift.from;
      target_keys(shift).read(child);
    }
  };
  const auto write = [&shifts] {
    Node node{.kind = Node::Kind::mapping};
    for (QuarkShift& shift : shifts)
      node.children.emplace_back(target_keys(shift).write()).key = shift.from.name;
    return node;
  };
  return {read, write, shape};
}

// One step of one quark. It solves for (M - 1) v = Q_{l+1}^-1 (Q_l - Q_{l+1}) v, so that the tolerance is
// relative to the small change, and |eta|^2 cancels exactly.
class ReweightingStep {
 public:
  ReweightingStep(const ReweightingMonitor& monitor, const QuarkShift& shift, int step,
                  const Watched& watched, std::int64_t trajectory)
      : monitor_(monitor),
        watched_(watched),
        trajectory_(trajectory),
        title_(fmt::format("step {} of quark {}", step + 1, shift.from.name)),
        is_squared_(is_degenerate(shift.from)),
        before_(watched.solver.schur(dirac_parameters(between(shift, 1.0 * step / monitor.steps)))),
        after_(watched.solver.schur(dirac_parameters(between(shift, (step + 1.0) / monitor.steps)))) {}

  // Samples cannot show that their variance is infinite, as one low mode suffices. So a Lanczos process looks
  // for an eigenvalue beyond the limit. The share that such a mode can have in the start vector is at most
  // the residual of CG at the limit, and a random vector has about 1 / sqrt(dimension) of each mode.
  void require_finite_variance() const {
    constexpr double unlikely_share = 0.01;
    constexpr int most_steps = 100;
    const profile::Scope scope("check of the variance");
    Spinor v = noise("check");
    const double length = std::sqrt(norm2(v));
    assign(v, v, 1 / length);
    Spinor previous = v.clone();
    Tridiagonal matrix;
    ShiftedRecurrence cg(-variance_limit);
    for (double beta = 0; matrix.size() < most_steps && cg.residual_norm() * length > unlikely_share;) {
      Spinor w = hermitian_change(v);
      const double alpha = dot(v, w).real();
      add(w, -alpha, v);
      add(w, -beta, previous);
      beta = std::sqrt(norm2(w));
      matrix.append(1 + alpha, beta);
      const double lowest = matrix.extreme_eigenvalues().low;
      if (lowest <= variance_limit) {
        throw NumericalError(
            fmt::format("the target is too far for a finite variance: in {}, {} has an eigenvalue of {:.2f} "
                        "or less, and all "
                        "must be above {}. Raise 'steps' from {} to {} or more, or choose a nearer target",
                        title_, is_squared_ ? "M^+ M" : "(M + M^+) / 2", lowest, variance_limit,
                        monitor_.steps, 4 * monitor_.steps));
      }
      cg.catch_up(matrix);
      if (beta > 0) assign(w, w, 1 / beta);
      previous = std::exchange(v, std::move(w));
    }
  }

  // A sample is the real part of exp(exponent).
  std::vector<std::complex<double>> exponents() const {
    std::vector<std::complex<double>> results(monitor_.samples);
    SolverWork work;
    std::vector<System> batch;
    for (int sample = 0; sample < monitor_.samples; ++sample) {
      const auto eta = [this, sample] { return noise(std::to_string(sample)); };
      const auto then = [this, eta, &result = results[sample]](const Spinor& change) {
        const std::complex<double> overlap = dot(eta(), change);
        result = is_squared_ ? -2 * overlap.real() - norm2(change) : -overlap;
      };
      batch.push_back({after_,
                       {monitor_.solver, monitor_.solver.action_tolerance},
                       &work,
                       Inverse{[this, eta] { return difference(before_, after_, eta()); }, then}});
    }
    const profile::Scope scope("solve");
    watched_.solver.solve(batch);
    log::debug("reweighting, {}: {} iterations, residual {:.2e}", title_, work.iterations,
               work.worst_residual);
    return results;
  }

  const std::string& title() const { return title_; }

 private:
  static Spinor difference(const SchurOperator& a, const SchurOperator& b, const Spinor& v) {
    Spinor result = a(v);
    add(result, -1, b(v));
    return result;
  }

  Spinor noise(const std::string& sample) const {
    return labelled_noise(watched_.links.lattice(), before_.parameters().flavours, watched_.random.seed,
                          trajectory_,
                          fmt::format("reweighting {}, {}, {}", monitor_.label(), title_, sample));
  }

  // (M^+ M - 1) v, or (M + M^+ - 2) v / 2.
  Spinor hermitian_change(const Spinor& v) const {
    constexpr double rough_tolerance = 1e-5;
    SolveGoal goal(monitor_.solver, rough_tolerance);
    goal.relative = true;
    SolverWork work;
    Spinor change = watched_.solver.solve(after_, difference(before_, after_, v), goal, work);
    Spinor source = v.clone();
    if (is_squared_) add(source, 1, change);
    const Spinor back = watched_.solver.solve(after_.adjoint(), source, goal, work);
    const double weight = is_squared_ ? 1 : 0.5;
    combine(change, weight, change, weight, difference(before_.adjoint(), after_.adjoint(), back));
    return change;
  }

  const ReweightingMonitor& monitor_;
  const Watched& watched_;
  std::int64_t trajectory_;
  std::string title_;
  bool is_squared_;
  SchurOperator before_;
  SchurOperator after_;
};

struct SampleMean {
  double logarithm;
  double relative_variance;  // of the mean
};

// The largest sample is divided out, since the exponents grow with the volume.
SampleMean mean_of_samples(const std::vector<std::complex<double>>& exponents, const std::string& title) {
  const auto count = static_cast<double>(exponents.size());
  const double largest = std::ranges::max(exponents, {}, [](const auto& e) { return e.real(); }).real();
  double mean = 0;
  std::complex<double> mean_exponent = 0;
  for (const std::complex<double>& exponent : exponents) {
    mean += std::exp(exponent - largest).real() / count;
    mean_exponent += exponent / count;
  }
  if (!(mean > 0)) {
    throw NumericalError(
        fmt::format("the target is too far: in {} the variance is so large that the mean of "
                    "the samples is not positive. Raise 'steps' or 'samples'",
                    title));
  }
  double variance = 0;
  double spread2 = 0;
  for (const std::complex<double>& exponent : exponents) {
    variance += std::pow(std::exp(exponent - largest).real() / mean - 1, 2) / (count - 1);
    spread2 += std::norm(exponent - mean_exponent) / (count - 1);
  }
  // Samples with normal exponents have the relative variance exp(spread^2) - 1, from a tail that few of them
  // see.
  if (spread2 > std::log1p(count)) {
    log::warning(
        "reweighting: the target is far. In {} the exponents have a variance of {:.3g}, so the error is "
        "larger than stated; take {} times the steps",
        title, spread2, std::ceil(std::sqrt(spread2)));
  }
  return {largest + std::log(mean), variance / count};
}

}  // namespace

std::vector<config::Key> ReweightingMonitor::keys(const MonitorContext& context) {
  return {config::Key("to", target_table(shifts, context.quarks),
                      "For each sea quark that changes, its new parameters.")
              .required(),
          {"steps", config::integer(steps, 1, 10'000),
           "Equal steps in the parameters, each with its own samples."},
          {"samples", config::integer(samples, 2, 100'000),
           "Noise fields for each step and quark; each takes a solve."},
          monitor_solver_key(solver, context)};
}

// The check of the variance holds four fields while it solves.
WorkSpace ReweightingMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  WorkSpace space;
  for (const QuarkShift& shift : shifts) {
    for (const DiracParameters& quark :
         {dirac_parameters(between(shift, 1.0 / steps)), dirac_parameters(shift.to)}) {
      space.include(solve_space(rank, quark, solver).holding(4 * rank.spinor_bytes(quark.flavours)));
      space.include(solve_space(rank, quark, solver, samples));
    }
  }
  return space;
}

void ReweightingMonitor::measure(Measurement& out, const Watched& watched,
                                 const Occasion& /*occasion*/) const {
  double log_weight = 0;
  double error2 = 0;
  for (const QuarkShift& shift : shifts) {
    const auto even_sites = [&](const Quark& quark) {
      const bool is_one_flavour = quark.rational && !quark.is_doublet;
      return (is_one_flavour ? 0.5 : 1) * even_log_determinant(watched.solver.schur(dirac_parameters(quark)));
    };
    const double exact_part = even_sites(shift.to) - even_sites(shift.from);
    log_weight += exact_part;
    MeasuredRow kept{shift.from.name + "/exponents", {}};
    for (int number = 0; number < steps; ++number) {
      const ReweightingStep step(*this, shift, number, watched, out.trajectory);
      step.require_finite_variance();
      const std::vector<std::complex<double>> exponents = step.exponents();
      const SampleMean mean = mean_of_samples(exponents, step.title());
      log_weight += mean.logarithm;
      error2 += mean.relative_variance;
      for (const std::complex<double>& e : exponents)
        kept.values.insert(kept.values.end(), {e.real(), e.imag()});
    }
    out.rows.insert(out.rows.end(), {{shift.from.name + "/even_sites", {exact_part}}, kept});
  }
  const double error = std::sqrt(error2);
  out.rows.insert(out.rows.end(), {{"log_weight", {log_weight}}, {"error", {error}}});
  out.texts.push_back(
      {"weights.data", fmt::format("{:08d} {:.12e} {:.6e}\n", out.trajectory, log_weight, error), true});
}

std::shared_ptr<Monitor> new_reweighting_monitor() { return std::make_shared<ReweightingMonitor>(); }

}  // namespace trefoil
