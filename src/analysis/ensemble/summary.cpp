#include "analysis/ensemble/summary.h"

#include <algorithm>
#include <cmath>

#include "analysis/ensemble/averages.h"
#include "analysis/ensemble/reweighting.h"

namespace trefoil::analysis {
namespace {

// Of the rows for which `column` has a value.
std::vector<History> column_of(const Ensemble& ensemble,
                               const std::function<std::optional<double>(const TrajectoryRow&)>& column) {
  std::vector<History> histories;
  for (const Replica& replica : ensemble.replicas) {
    History& history = histories.emplace_back();
    for (const TrajectoryRow& row : replica.table.rows) {
      if (const std::optional<double> value = column(row)) history.add(row.number, *value);
    }
  }
  return histories;
}

void add_integrator_means(Averages& averages, const Ensemble& ensemble) {
  using Row = const TrajectoryRow&;
  averages.add_mean("acceptance", "Acceptance",
                    column_of(ensemble, [](Row row) { return row.accepted ? 1.0 : 0.0; }));
  averages.add_mean("exp(-dH)", "⟨exp(−dH)⟩",
                    column_of(ensemble, [](Row row) { return std::isnan(row.dh) ? 0 : std::exp(-row.dh); }));
  averages.add_mean("dH", "⟨dH⟩", column_of(ensemble, [](Row row) {
                      return std::isfinite(row.dh) ? std::optional(row.dh) : std::nullopt;
                    }));
}

}  // namespace

std::string Result::tau_int() const {
  return estimate.tau_int_error > 0 ? with_error(estimate.tau_int, estimate.tau_int_error) : "-";
}

const Result* Summary::find(const std::string& key) const {
  const auto found = std::ranges::find(results, key, &Result::key);
  return found == results.end() ? nullptr : &*found;
}

Summary summarise(const Ensemble& ensemble, const ReportOptions& options) {
  Summary summary;
  summary.sea_kappa = ensemble.light.kappa;
  std::vector<const Flows*> flows;
  flows.reserve(ensemble.replicas.size());
  for (const Replica& replica : ensemble.replicas) flows.push_back(&replica.monitors.flows);
  summary.flow = on_common_times(flows);
  for (const std::string& note : summary.flow.notes) summary.findings.add(Status::note, "Files", "{}", note);

  Averages averages(ensemble, options, summary);
  averages.add_plaquette();
  averages.add_mean("rectangle", "Rectangle", column_of(ensemble, &TrajectoryRow::rectangle));
  add_integrator_means(averages, ensemble);
  for (const CommonSeries& series : ensemble.series) averages.add_series(series);
  averages.add_flow();
  averages.add_mean("seconds", "Seconds per trajectory", column_of(ensemble, &TrajectoryRow::seconds));
  for (const CommonSeries& series : ensemble.series) {
    if (series.settings.kind == SeriesKind::reweighting) add_reweighted(summary, ensemble, series, options);
  }
  return summary;
}

}  // namespace trefoil::analysis
