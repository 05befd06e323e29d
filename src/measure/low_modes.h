// The lowest eigenvalues of Q Q^+ for any quark.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct LowModesMonitor : Monitor {
  Quark quark;
  int count = 8;
  SolverSettings solver;  // the action tolerance bounds the relative error of the eigenvalues

  LowModesMonitor() { every = 1; }

  MonitorKind kind() const override {
    return {"low_modes",
            "The lowest eigenvalues of the squared even-odd operator of a quark.",
            {},
            Subject::end_field,
            false};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  std::string label() const override { return name.empty() ? quark_label(quark) : name; }
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
