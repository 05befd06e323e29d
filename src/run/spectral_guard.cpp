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
};

}  // namespace

void guard_spectrum(const HmcSpec& spec, const TrajectoryRecord& record, OutOfRange policy) {
  std::map<std::string, SeenSpectrum> quarks;
  for (std::size_t i = 0; i < spec.monomials.size(); ++i) {
    const Quark& quark = spec.monomials[i].quark;
    const std::optional<SpectralRange>& spectrum = record.monomials[i].spectrum;
    if (!spectrum || !quark.rational) continue;
    SpectralRange& seen =
        quarks.try_emplace(quark.name, SeenSpectrum{*quark.rational, *spectrum}).first->second.seen;
    seen = {std::min(seen.low, spectrum->low), std::max(seen.high, spectrum->high)};
  }
  for (const auto& [name, spectrum] : quarks) {
    const auto& [range, seen] = spectrum;
    const bool holds_low_end = seen.low >= range.lowest_allowed();
    if (holds_low_end && seen.high <= range.high) continue;
    const double low =
        range.floor && holds_low_end ? range.low : std::min(range.low, seen.low / margin_below);
    const std::string message = fmt::format(
        "the spectrum of quark {0} reaches [{1:.4g}, {2:.4g}], outside its rational range [{3:g}, {4:g}]. "
        "Try action.quarks.{0}.rational.range: [{5:.3g}, {6:.3g}]{7}",
        name, seen.low, seen.high, range.lowest_allowed(), range.high, low,
        std::max(range.high, seen.high * margin_above),
        range.floor && !holds_low_end ? ", and no floor" : "");
    if (policy == OutOfRange::stop && !record.thermalising) throw NumericalError(message);
    log::warning("trajectory {}: {}", record.number, message);
  }
}

}  // namespace trefoil
