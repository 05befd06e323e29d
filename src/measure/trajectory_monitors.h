// The monitors that a trajectory serves itself. Their series come with its record.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct TrajectoryMonitor : Monitor {
  std::vector<config::Key> keys(const MonitorContext& /*context*/) override { return {}; }
  WorkSpace work_space(const RankShape& /*rank*/, const MonitorList& /*all*/) const override { return {}; }
};

struct ForcesMonitor : TrajectoryMonitor {
  MonitorKind kind() const override {
    return {"forces",
            "forces",
            "The mean and the largest force of each monomial.",
            Subject::trajectory,
            {"forces.txt"}};
  }
  void ask(TrajectoryRequest& request) const override { request.measure_forces = true; }
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

struct ReversibilityMonitor : TrajectoryMonitor {
  MonitorKind kind() const override {
    return {"reversibility",
            "reversibility",
            "Integrates the trajectory back again.",
            Subject::trajectory,
            {"return_check.data"}};
  }
  void ask(TrajectoryRequest& request) const override { request.check_reversibility = true; }
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
