// The factor that takes a field's weight from the simulated quarks to others.
//
// w = prod W(target) / W(simulated), for the determinants W of the full operators in the kappa normalisation.
// The even sites' part is exact. For the odd sites the masses move in linear steps, and each step has a
// stochastic estimate with M = Q_{l+1}^-1 Q_l and noise of density exp(-|eta|^2):
//   two degenerate flavours   1 / det M^+ M = < exp(|eta|^2 - |M eta|^2) >
//   a doublet, one flavour    1 / det M     = < exp(|eta|^2 - eta^+ M eta) >
// The second needs no square root (Finkenrath, Knechtli and Leder, arXiv:1306.3962).
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct QuarkShift {
  Quark from;  // a sea quark
  Quark to;
};

struct ReweightingMonitor : Monitor {
  std::vector<QuarkShift> shifts;
  int steps = 1;
  int samples = 12;  // for each step and quark
  SolverSettings solver;

  ReweightingMonitor() { every = 1; }

  MonitorKind kind() const override {
    return {"reweighting",
            "The factor that takes the ensemble to another kappa or to other twisted masses.",
            {"weights.data"},
            Subject::end_field,
            false};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  std::string label() const override { return name.empty() ? "target" : name; }
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
