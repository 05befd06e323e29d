#include "measure/trajectory_monitors.h"

#include <fmt/core.h>

namespace trefoil {
namespace {

std::string force_line(const MonomialRecord& monomial) {
  if (!monomial.force_size) return "";
  return fmt::format("# squared force for monomial {} on timescale {}: aver: {:.8e} max: {:.8e}\n",
                     monomial.name, monomial.level, monomial.force_size->mean, monomial.force_size->max);
}

}  // namespace

void ForcesMonitor::measure(Measurement& out, const Watched& /*watched*/, const Occasion& occasion) const {
  std::string lines = force_line(occasion.record->gauge);
  for (const MonomialRecord& monomial : occasion.record->monomials) lines += force_line(monomial);
  out.texts.push_back({"forces.txt", fmt::format("# trajectory {}\n{}", out.trajectory, lines), true});
}

void ReversibilityMonitor::measure(Measurement& out, const Watched& /*watched*/,
                                   const Occasion& occasion) const {
  if (const auto& check = occasion.record->reversibility) {
    out.texts.push_back(
        {"return_check.data",
         fmt::format("{:08d} ddh = {:.4e} ddh/dh = {:.4e} ddh/H = {:.4e} ddU= {:.4e}\n", out.trajectory,
                     check->ddh, check->ddh_over_dh, check->ddh_over_h, check->ddu),
         true});
  }
}

std::shared_ptr<Monitor> new_forces_monitor() { return std::make_shared<ForcesMonitor>(); }
std::shared_ptr<Monitor> new_reversibility_monitor() { return std::make_shared<ReversibilityMonitor>(); }

}  // namespace trefoil
