#include "analysis/observables/scales.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/text_table.h"

namespace trefoil::analysis {
namespace {

constexpr double margin_past_the_scales = 1.25;
constexpr double rounding_of_times = 1e-6;

// The index of the first point beyond the crossing; 0 if there is none.
std::size_t end_of_crossing(std::span<const double> curve) {
  for (std::size_t i = 1; i < curve.size(); ++i) {
    if (curve[i - 1] < flow_reference && curve[i] >= flow_reference) return i;
  }
  return 0;
}

// The first step of a coarser flow is extended back to earlier times.
double value_at(const std::vector<double>& times, const std::vector<double>& curve, double time) {
  if (times.size() == 1) return curve.front();
  const auto next = std::lower_bound(times.begin() + 1, times.end() - 1, time);
  const auto i = static_cast<std::size_t>(next - times.begin());
  return std::lerp(curve[i - 1], curve[i], (time - times[i - 1]) / (times[i] - times[i - 1]));
}

bool reaches(const FlowCurves& flow, double time) { return flow.times.back() >= time - rounding_of_times; }

// The flows of the most common times; of equally common ones, the longest.
std::vector<const FlowCurves*> usual_flows(std::span<const Flows* const> replicas) {
  std::map<std::vector<double>, std::vector<const FlowCurves*>> by_times;
  for (const Flows* flows : replicas) {
    for (const auto& [number, flow] : *flows) by_times[flow.times].push_back(&flow);
  }
  if (by_times.empty()) return {};
  return std::ranges::max_element(
             by_times, {},
             [](const auto& entry) { return std::pair(entry.second.size(), entry.first.back()); })
      ->second;
}

double time_needed_for_scales(const std::vector<const FlowCurves*>& flows) {
  const std::vector<double>& times = flows.front()->times;
  double needed = 0;
  for (const auto curve : {&FlowCurves::energy, &FlowCurves::slope}) {
    std::vector<std::vector<double>> curves;
    curves.reserve(flows.size());
    for (const FlowCurves* flow : flows) curves.push_back(flow->*curve);
    const std::size_t end = end_of_crossing(column_means(curves));
    needed = std::max(needed, end > 0 ? margin_past_the_scales * times[end] : times.back());
  }
  return std::min(needed, times.back());
}

}  // namespace

Derived flow_time_at_reference(std::span<const double> times, std::span<const Derived> curve) {
  const std::size_t i = end_of_crossing(values_of(curve));
  if (i == 0) return {NAN, {}};
  return derive(curve.subspan(i - 1, 2), [&](auto ends) {
    return std::lerp(times[i - 1], times[i], (flow_reference - ends[0]) / (ends[1] - ends[0]));
  });
}

CommonFlow on_common_times(std::span<const Flows* const> replicas) {
  CommonFlow common;
  common.energy.resize(replicas.size());
  common.slope.resize(replicas.size());
  common.charge.resize(replicas.size());
  const std::vector<const FlowCurves*> usual = usual_flows(replicas);
  if (usual.empty()) return common;
  common.times = usual.front()->times;
  common.charge_time = common.times.back();
  const double needed = time_needed_for_scales(usual);
  for (const Flows* flows : replicas) {
    for (const auto& [number, flow] : *flows) {
      while (reaches(flow, needed) && !reaches(flow, common.times.back())) common.times.pop_back();
      if (common.times.empty()) common.times = {flow.times.back()};
    }
  }

  std::vector<std::string> too_short;
  std::vector<std::string> without_charge;
  for (std::size_t r = 0; r < replicas.size(); ++r) {
    for (const auto& [number, flow] : *replicas[r]) {
      const auto which = fmt::format("of trajectory {}, which ends at t = {:g}", number, flow.times.back());
      if (!reaches(flow, needed)) {
        too_short.push_back(which);
        continue;
      }
      std::vector<double> energy;
      std::vector<double> slope;
      for (const double time : common.times) {
        energy.push_back(value_at(flow.times, flow.energy, time));
        slope.push_back(value_at(flow.times, flow.slope, time));
      }
      common.energy[r].add(number, std::move(energy));
      common.slope[r].add(number, std::move(slope));
      if (!flow.charge.empty() && reaches(flow, common.charge_time)) {
        common.charge[r].add(number, value_at(flow.times, flow.charge, common.charge_time));
      } else {
        without_charge.push_back(which);
      }
    }
  }
  if (!too_short.empty()) common.notes.push_back(count_and_first("Flows left out as too short", too_short));
  if (!without_charge.empty()) {
    common.notes.push_back(count_and_first(
        fmt::format("Flows that give the scales, but have no charge at t = {:g}", common.charge_time),
        without_charge));
  }
  return common;
}

}  // namespace trefoil::analysis
