#include "measure/mesons.h"

#include <algorithm>
#include <complex>

#include "base/log.h"
#include "lattice/linear_algebra.h"
#include "measure/correlators.h"
#include "measure/meson_kernels.h"
#include "measure/slice_sums.h"
#include "profile/profile.h"

namespace trefoil {
namespace {

// The propagators of so many sources are solved in one batch, and held until their partners have come.
constexpr int sources_at_once = 12;

struct PropagatorKind {
  DiracParameters quark;
  SolverSettings solver;
  int flavour = 0;         // of a doublet, that holds the source
  bool of_gamma5 = false;  // the source is gamma_5 eta

  bool operator==(const PropagatorKind&) const = default;
};

// Two propagators, by their place in the plan. The first is conjugated, and is one flavour.
struct Pairing {
  const MesonMonitor* monitor;
  int first;
  int second;
  int column;  // of the unitary matrix

  int later() const { return std::max(first, second); }
};

// The monitors that share their sources, and the propagators that they need, each once.
struct MesonPlan {
  MesonPlan(const MesonMonitor& leader, const MonitorList& all, std::int64_t due_at) {
    for (const auto& each : all) {
      const auto* m = dynamic_cast<const MesonMonitor*>(each.get());
      if (m != nullptr && m->is_due(due_at) && m->source == leader.source && m->smearing == leader.smearing)
        monitors.push_back(m);
    }
    // With the doublets last, their propagators, which are twice as large, are seldom held.
    for (const MesonMonitor* m : monitors) {
      const DiracParameters light = dirac_parameters(m->quarks[m->quarks[0].is_doublet ? 1 : 0]);
      const int first = place_of({light, m->solver});
      if (!m->is_unitary())
        pairings.push_back({m, first, place_of({dirac_parameters(m->quarks[1]), m->solver}), 0});
      // At a point gamma_5 eta is +-eta, and needs no solve.
      for (int column = 0; m->is_unitary() && column < 4; ++column)
        pairings.push_back({m, place_of({light, m->solver, 0, column >= 2 && !m->source.point}), 0, column});
    }
    for (Pairing& pairing : pairings) {
      const MesonMonitor& m = *pairing.monitor;
      if (m.is_unitary())
        pairing.second = place_of(
            {dirac_parameters(m.quarks[m.quarks[0].is_doublet ? 0 : 1]), m.solver, pairing.column % 2});
    }
  }

  int place_of(const PropagatorKind& kind) {
    if (std::ranges::count(propagators, kind) == 0) propagators.push_back(kind);
    return static_cast<int>(std::ranges::find(propagators, kind) - propagators.begin());
  }

  // How many sources need this propagator for a pairing that is complete at `place` or later.
  int sources_needing(int propagator, int place) const {
    int count = 0;
    for (const Pairing& p : pairings) {
      if ((p.first == propagator || p.second == propagator) && p.later() >= place)
        count = std::max(count, p.monitor->source_count());
    }
    return count;
  }

  std::vector<const MesonMonitor*> monitors;
  std::vector<PropagatorKind> propagators;
  std::vector<Pairing> pairings;
};

// A solution at the sink of each series: as it is, and then smeared if the source was.
using Sinks = std::vector<FullSpinor>;

class MesonGroup {
 public:
  MesonGroup(const MesonMonitor& leader, const Watched& watched, std::int64_t trajectory, std::int64_t due_at)
      : plan_(leader, watched.monitors, due_at),
        watched_(watched),
        lattice_(watched.links.lattice()),
        point_(leader.source.point) {
    if (leader.smearing) smearer_.emplace(watched.solver.schur({}).fields(), *leader.smearing);
    for (const MesonMonitor* m : plan_.monitors) {
      const std::string name = m->is_unitary() ? "matrix" : "pp";
      const std::vector<double> zeros((m->is_unitary() ? 16 : 1) *
                                      lattice_.partition().global[time_direction]);
      std::vector<MeasuredRow>& rows = rows_[m];
      if (smearer_) rows.push_back({name + "_local_sink", zeros});
      rows.insert(rows.end(), {{name, zeros}, {"source_slice", {}}});
      for (int i = 0; i < m->source_count(); ++i) {
        const std::optional<int> fixed = point_ ? (*point_)[time_direction] : leader.source.wall;
        if (i == std::ssize(walls_))
          walls_.push_back(fixed ? Wall{trajectory, i, time_direction, *fixed}
                                 : wall_like_correlators(watched, trajectory, i));
        if (i < m->samples) rows.back().values.push_back(walls_[i].slice);
      }
    }
  }

  std::map<const Monitor*, std::vector<MeasuredRow>> measure() {
    for (int begin = 0; begin < std::ssize(walls_); begin += sources_at_once) {
      for (int place = 0; place < std::ssize(plan_.propagators); ++place) solve(place, begin);
    }
    return std::move(rows_);
  }

 private:
  void solve(int place, int begin) {
    const PropagatorKind& kind = plan_.propagators[place];
    SolverWork work;
    std::vector<System> batch;
    for (int i = begin; i < std::min(begin + sources_at_once, plan_.sources_needing(place, place)); ++i) {
      batch.push_back(
          {watched_.solver.schur(kind.quark),
           {kind.solver, kind.solver.action_tolerance},
           &work,
           FullInverse{[this, &kind, i] { return source(kind, i); },
                       [this, place, i](FullSpinor solution) { receive(place, i, std::move(solution)); }}});
    }
    const profile::Scope scope("solve");
    watched_.solver.solve(batch);
    log::debug("mesons: {} solves at kappa {}, twist {:.4g}: {} iterations, residual {:.2e}", batch.size(),
               kind.quark.kappa, kind.quark.twist, work.iterations, work.worst_residual);
  }

  FullSpinor source(const PropagatorKind& kind, int index) const {
    FullSpinor eta(lattice_);
    if (point_) {
      set_point(eta, *point_, index);
    } else {
      wall_source(eta.even, eta.odd, watched_.random, walls_[index]);
    }
    if (smearer_) smearer_->apply(eta);
    for (Spinor* half : {&eta.even, &eta.odd}) {
      if (kind.of_gamma5) multiply_by_gamma5(*half);
      if (kind.quark.flavours == 1) continue;
      Spinor doublet(lattice_, {.parity = half->parity(), .flavours = 2});
      doublet.clear();
      launch(SetFlavour{doublet.write(), half->view(), kind.flavour * doublet.flavour_stride()},
             half->items());
      *half = std::move(doublet);
    }
    return eta;
  }

  void set_point(FullSpinor& eta, Extents site, int component) const {
    eta.even.clear();
    eta.odd.clear();
    for (int mu = 0; mu < 4; ++mu) {
      site[mu] -= lattice_.partition().origin()[mu];
      if (site[mu] < 0 || site[mu] >= lattice_.partition().local()[mu]) return;
    }
    Spinor& half = as_site(site).parity() == Parity::even ? eta.even : eta.odd;
    launch(UnitComponent{half.write(), lattice_.geometry().half_index(as_site(site)), component}, 1);
  }

  void receive(int place, int index, FullSpinor solution) {
    Sinks& sinks = held_[{place, index}];
    sinks.push_back(std::move(solution));
    if (smearer_) {
      sinks.emplace_back(sinks[0].even.clone(), sinks[0].odd.clone());
      smearer_->apply(sinks[1]);
    }
    for (const Pairing& pairing : plan_.pairings) {
      if (pairing.later() != place || index >= pairing.monitor->source_count()) continue;
      for (std::size_t sink = 0; sink < sinks.size(); ++sink) {
        add_pairing(rows_[pairing.monitor][sink].values, pairing, index,
                    held_.at({pairing.first, index})[sink], held_.at({pairing.second, index})[sink]);
      }
    }
    for (int earlier = 0; earlier <= place; ++earlier) {
      if (index >= plan_.sources_needing(earlier, place + 1)) held_.erase({earlier, index});
    }
  }

  // C_ab = Re (S_light G_b^+ eta)^+ G_a psi, so each scalar operator brings a factor -i and a gamma_5.
  void add_pairing(std::vector<double>& row, const Pairing& pairing, int index, const FullSpinor& a,
                   const FullSpinor& b) const {
    constexpr std::complex<double> minus_i{0, -1};
    const int extent = lattice_.partition().global[time_direction];
    const double wall_sites = static_cast<double>(lattice_.global_volume()) / extent;
    std::complex<double> factor = point_ ? 2 : 2 / (wall_sites * pairing.monitor->samples);
    if (pairing.column >= 2) factor *= point_ && index >= 6 ? -minus_i : minus_i;
    for (int flavour = 0; flavour < b.odd.flavours(); ++flavour) {
      const std::vector<double> sums = slice_sums(lattice_, time_direction, walls_[index].slice,
                                                  SliceOverlaps{lattice_.geometry(),
                                                                {},
                                                                a.even.view(),
                                                                a.odd.view(),
                                                                b.even.view(),
                                                                b.odd.view(),
                                                                flavour * b.odd.flavour_stride()});
      for (int d = 0; d < extent; ++d) {
        const std::complex<double> pseudoscalar{sums[4 * d], sums[4 * d + 1]};
        const std::complex<double> scalar = minus_i * std::complex<double>{sums[4 * d + 2], sums[4 * d + 3]};
        if (pairing.monitor->is_unitary()) {
          row[16 * d + 4 * flavour + pairing.column] += (factor * pseudoscalar).real();
          row[16 * d + 4 * (2 + flavour) + pairing.column] += (factor * scalar).real();
        } else {
          row[d] += (factor * pseudoscalar).real();
        }
      }
    }
  }

  MesonPlan plan_;
  const Watched& watched_;
  const Lattice& lattice_;
  std::optional<Extents> point_;
  std::optional<Smearer> smearer_;
  std::vector<Wall> walls_;                    // for each source; of a point only the slice counts
  std::map<std::pair<int, int>, Sinks> held_;  // by place in the plan, and source
  std::map<const Monitor*, std::vector<MeasuredRow>> rows_;
};

}  // namespace

// Most propagators wait for a partner either at the first solve of a batch, or at its last.
WorkSpace MesonMonitor::work_space(const RankShape& rank, const MonitorList& all) const {
  const MesonPlan plan(*this, all, 0);
  const auto waiting = [&](int solved, int place) {
    std::size_t bytes = 0;
    for (int i = 0; i < solved; ++i) {
      bytes += std::min(plan.sources_needing(i, place), sources_at_once) * 2 *
               rank.spinor_bytes(plan.propagators[i].quark.flavours);
    }
    return smearing ? 2 * bytes : bytes;
  };
  WorkSpace space;
  for (int place = 0; place < std::ssize(plan.propagators); ++place) {
    const PropagatorKind& kind = plan.propagators[place];
    space.include(propagator_space(rank, kind.quark, kind.solver, plan.sources_needing(place, place))
                      .holding(std::max(waiting(place, place), waiting(place + 1, place + 1))));
  }
  return space.holding(smearing ? rank.link_bytes() : 0);
}

// The first of those that share their sources measures for all.
void MesonMonitor::measure(Measurement& out, const Watched& watched, const Occasion& occasion) const {
  if (!occasion.measured_ahead.contains(this))
    occasion.measured_ahead.merge(MesonGroup(*this, watched, out.trajectory, occasion.due_at).measure());
  out.rows = occasion.measured_ahead.at(this);
}

std::shared_ptr<Monitor> new_meson_monitor() { return std::make_shared<MesonMonitor>(); }

}  // namespace trefoil
