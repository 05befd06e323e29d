// The monitors that a trajectory serves itself. Their series come with its record.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct ForcesMonitor : Monitor {
  MonitorKind kind() const override {
    return {
        "forces", "The mean and the largest force of each monomial.", {"forces.txt"}, Subject::trajectory};
  }
  void ask(TrajectoryRequest& request) const override { request.measure_forces = true; }
  WorkSpace work_space(const RankShape& /*rank*/, const MonitorList& /*all*/) const override { return {}; }
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

struct ReversibilityMonitor : Monitor {
  MonitorKind kind() const override {
    return {
        "reversibility", "Integrates the trajectory back again.", {"return_check.data"}, Subject::trajectory};
  }
  void ask(TrajectoryRequest& request) const override { request.check_reversibility = true; }
  WorkSpace work_space(const RankShape& /*rank*/, const MonitorList& /*all*/) const override { return {}; }
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
