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
    if (seen.low >= range.low && seen.high <= range.high) continue;
    const std::string message = fmt::format(
        "the spectrum of quark {0} reaches [{1:.4g}, {2:.4g}], outside its rational range [{3:g}, {4:g}]. "
        "Try action.quarks.{0}.rational.range: [{5:.3g}, {6:.3g}]",
        name, seen.low, seen.high, range.low, range.high, std::min(range.low, seen.low / margin_below),
        std::max(range.high, seen.high * margin_above));
    if (policy == OutOfRange::stop && !record.thermalising) throw NumericalError(message);
    log::warning("trajectory {}: {}", record.number, message);
  }
}

}  // namespace trefoil
