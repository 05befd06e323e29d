#include "run/spectral_guard.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "base/log.h"

namespace trefoil {
namespace {

// Ritz values lie inside the spectrum, and its lower end moves far more than its upper.
constexpr double margin_below = 4;
constexpr double margin_above = 1.15;

struct SeenSpectrum {
  RationalRange range;
  SpectralRange seen;
  std::optional<SpectralRange> kept{};  // without what only a rejected proposal saw
};

std::map<std::string, SeenSpectrum> spectra_by_quark(const HmcSpec& spec, const TrajectoryRecord& record) {
  std::map<std::string, SeenSpectrum> quarks;
  for (std::size_t i = 0; i < spec.monomials.size(); ++i) {
    const Quark& quark = spec.monomials[i].quark;
    const MonomialRecord& monomial = record.monomials[i];
    if (!monomial.spectrum || !quark.rational) continue;
    SeenSpectrum& all =
        quarks.try_emplace(quark.name, SeenSpectrum{*quark.rational, *monomial.spectrum}).first->second;
    all.seen = all.seen.joined(*monomial.spectrum);
    if (const auto kept = record.accepted ? monomial.spectrum : monomial.start_spectrum)
      all.kept = all.kept.value_or(*kept).joined(*kept);
  }
  return quarks;
}

// Why an excess does the chain no harm, if so.
std::optional<std::string_view> excuse(const SeenSpectrum& spectrum) {
  const auto& [range, seen, kept] = spectrum;
  if (!kept || kept->lies_in(range)) return "That was in a rejected proposal";
  if (range.floor && kept->low >= *range.floor) return "The correction takes the modes above it";
  return std::nullopt;
}

std::string better_range(const std::string& quark, const RationalRange& range, SpectralRange seen) {
  const bool keeps_floor = range.floor && seen.low >= *range.floor;
  return fmt::format("action.quarks.{}.rational.range: [{:.3g}, {:.3g}]{}", quark,
                     keeps_floor ? range.low : std::min(range.low, seen.low / margin_below),
                     std::max(range.high, seen.high * margin_above),
                     range.floor && !keeps_floor ? ", and no floor" : "");
}

}  // namespace

void guard_spectrum(const HmcSpec& spec, const TrajectoryRecord& record, OutOfRange policy) {
  for (const auto& [name, spectrum] : spectra_by_quark(spec, record)) {
    const auto& [range, seen, kept] = spectrum;
    if (seen.lies_in(range)) continue;
    const auto harmless = excuse(spectrum);
    const std::string message = fmt::format(
        "the spectrum of quark {} reaches [{:.4g}, {:.4g}], outside its rational range [{:g}, {:g}]. {} {}",
        name, seen.low, seen.high, range.lowest_allowed(), range.high,
        harmless ? fmt::format("{}. If it recurs often, try", *harmless) : "Try",
        better_range(name, range, seen));
    if (policy == OutOfRange::stop && !record.thermalising && !harmless) throw NumericalError(message);
    log::warning("trajectory {}: {}", record.number, message);
  }
}

}  // namespace trefoil
