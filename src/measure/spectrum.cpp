#include "measure/spectrum.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/log.h"
#include "dirac/quark_keys.h"
#include "random/stream.h"
#include "solvers/matrix_function.h"

namespace trefoil {
namespace {

constexpr int highest_file_number = 99;

// One series for each rational operator, numbered as if the gauge action stood first among the monomials.
// An input without monomials counts its quarks instead.
std::vector<SpectrumSeries> usual_series(const MonitorContext& context, int every) {
  const auto& monomials = context.hmc.monomials;
  std::vector<SpectrumSeries> series;
  for (std::size_t i = 0; every > 0 && i < (monomials.empty() ? context.quarks.size() : monomials.size());
       ++i) {
    const Quark& quark = monomials.empty() ? context.quarks[i] : monomials[i].quark;
    const auto is_same = [&quark](const SpectrumSeries& s) { return s.quark.name == quark.name; };
    if (quark.rational && std::ranges::none_of(series, is_same))
      series.push_back({every, quark, static_cast<int>(i) + 1});
  }
  return series;
}

config::Binding series_keys(SpectrumSeries& s, const int& every, const std::vector<Quark>& quarks) {
  using config::Key;
  const auto require_rational = [&s](const config::Node& node) {
    if (!s.quark.rational) refuse(node, fmt::format("'{}' has no rational approximation", s.quark.name));
  };
  return config::mapping({
      Key("quark", then(config::quark_reference(s.quark, quarks), require_rational),
          "A quark with a rational approximation.")
          .required(),
      Key("file_number", config::integer(s.file, 0, highest_file_number),
          "NN in the name of the file, monomial-NN.data.")
          .required(),
      Key("every", config::integer(s.every, 0), "How often this series is measured.")
          .otherwise("as above", [&s, &every] { s.every = every; })
          .written_if([&s, &every] { return s.every != every; }),
  });
}

// The start vector is always the same, so that the result is a function of the links alone.
SpectralRange spectrum_of(const Quark& quark, const Watched& watched) {
  // Well below the six printed digits, since a close pair of eigenvalues stalls the process for a while.
  constexpr double tolerance = 1e-7;
  const DiracParameters parameters = dirac_parameters(quark);
  Spinor start(watched.links.lattice(), parameters.flavours);
  RandomStream({Generator::philox, 0}, 0).gaussian(start);
  SolverWork work;
  const SpectralRange range = extreme_eigenvalues(watched.solver.schur(parameters), start, tolerance, work);
  log::debug("spectrum of {}: [{:.5e}, {:.5e}] after {} steps", quark.name, range.low, range.high,
             work.iterations);
  return range;
}

}  // namespace

std::vector<config::Key> SpectrumMonitor::keys(const MonitorContext& context) {
  const auto require_own_files = [this](const config::Node& node) {
    for (auto each = series.begin(); each != series.end(); ++each) {
      if (std::ranges::find(series, each->file, &SpectrumSeries::file) != each)
        refuse(node.children[each - series.begin()], "an earlier series has the same file_number");
    }
  };
  const auto is_unusual = [this, context] {
    return !std::ranges::equal(series, usual_series(context, every), [](const auto& a, const auto& b) {
      return a.every == b.every && a.file == b.file && a.quark.name == b.quark.name;
    });
  };
  const config::Binding all =
      config::list(series, {0, highest_file_number + 1},
                   [this, context](SpectrumSeries& s) { return series_keys(s, every, context.quarks); });
  return {config::Key("series", then(all, require_own_files), "The operators, and their files.")
              .otherwise("each rational quark; NN is the position of its first monomial, from 1",
                         [this, context] { series = usual_series(context, every); })
              .written_if(is_unusual)};
}

bool SpectrumMonitor::is_due(std::int64_t trajectory) const {
  return std::ranges::any_of(series,
                             [=](const SpectrumSeries& s) { return trefoil::is_due(s.every, trajectory); });
}

// The start vector, and the Lanczos process of either end.
WorkSpace SpectrumMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  WorkSpace space;
  for (const SpectrumSeries& each : series) {
    const int flavours = dirac_parameters(each.quark).flavours;
    for (const Precision precision : {spectrum_precision(volume(rank.partition.global)), Precision::full})
      space.include(lanczos_space(rank, flavours, precision).holding(rank.spinor_bytes(flavours)));
  }
  return space;
}

// Series of one quark share a Lanczos process.
void SpectrumMonitor::measure(Measurement& out, const Watched& watched, const Occasion& occasion) const {
  std::map<std::string, SpectralRange> known;
  for (const SpectrumSeries& each : series) {
    if (!trefoil::is_due(each.every, occasion.due_at)) continue;
    const Quark& quark = each.quark;
    const RationalRange bounds = quark.rational.value();
    const auto [entry, is_new] = known.try_emplace(quark.name);
    SpectralRange& range = entry->second;
    if (is_new) {
      range = spectrum_of(quark, watched);
      out.rows.push_back({quark.name + "/lowest", {range.low}});
      out.rows.push_back({quark.name + "/highest", {range.high}});
      if (!range.lies_in(bounds)) {
        log::warning(
            "the spectrum of '{}' after trajectory {}, [{:.4g}, {:.4g}], leaves its rational range [{}, {}]",
            quark.name, out.trajectory, range.low, range.high, bounds.lowest_allowed(), bounds.high);
      }
    }
    // tmLQCD scales a doublet's spectrum to an upper bound of 1, and counts eight digits without the sign.
    const double unit = quark.is_doublet ? bounds.high : 1;
    out.texts.push_back(
        {fmt::format("monomial-{:02d}.data", each.file),
         fmt::format("{:0{}d} {:.5e} {:.5e} {:.5e} {:.5e}\n", out.trajectory, out.trajectory < 0 ? 9 : 8,
                     range.low / unit, range.high / unit, bounds.lowest_allowed() / unit, bounds.high / unit),
         true});
  }
}

std::shared_ptr<Monitor> new_spectrum_monitor() { return std::make_shared<SpectrumMonitor>(); }

}  // namespace trefoil
