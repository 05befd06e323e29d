// Adds the observables of an ensemble to its summary: as simulated, or under the weights of a reweighting.
#pragma once

#include <string>
#include <vector>

#include "analysis/ensemble/summary.h"

namespace trefoil::analysis {

struct Weights {
  std::string name;               // "reweighting/up"; empty for no weights
  std::vector<History> replicas;  // after the cuts
  double kappa = 0;               // of the light sea quark at the target
};

class Averages {
 public:
  Averages(const Ensemble& ensemble, const ReportOptions& options, Summary& summary, Weights weights = {});

  // Null if the value is not a number. The pointer holds until the next result is added.
  Result* add(const std::string& key, const std::string& label, Derived derived, bool is_slow = false);
  void add_mean(const std::string& key, const std::string& label, std::vector<History> replicas,
                bool is_slow = false);

  void add_plaquette();
  void add_flow();
  void add_series(const CommonSeries& series);

 private:
  bool is_reweighted() const { return !weights_.name.empty(); }
  std::vector<Derived> means(std::vector<Samples> replicas) const;
  std::optional<Plateau> plateau(int half);
  std::string key_of(const CommonSeries& series, const std::string& observable) const;

  void add_pion(const CommonSeries& series, std::span<const Derived> correlators);
  void add_meson(const CommonSeries& series, std::span<const Derived> correlators);
  void add_heavy_light(const CommonSeries& series, std::span<const Derived> matrices);
  std::optional<MassFit> add_mass(const std::string& key, const std::string& label,
                                  std::span<const Derived> correlator, Plateau range);
  void add_curve(const std::string& title, Plateau range, int end, const std::function<Derived(int)>& at);

  const Ensemble& ensemble_;
  const ReportOptions& options_;
  Summary& summary_;
  Weights weights_;
};

}  // namespace trefoil::analysis
