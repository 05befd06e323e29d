#include "keys/duration.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>

#include "keys/text.h"

namespace trefoil::config {
namespace {

// NaN, which fails every later comparison, unless `text` is a number from 0 up to `limit`.
double clock_field(std::string_view text, double limit = 1e9) {
  const double value = to_real(text).value_or(NAN);
  return value >= 0 && value < limit ? value : NAN;
}

double clock_seconds(std::string_view text) {
  const std::size_t first = text.find(':');
  const std::size_t last = text.rfind(':');
  if (first == last) return NAN;
  const std::size_t dash = text.substr(0, first).find('-');
  const double hours =
      dash == std::string_view::npos
          ? clock_field(text.substr(0, first))
          : 24 * clock_field(text.substr(0, dash)) + clock_field(text.substr(dash + 1, first - dash - 1));
  return 3600 * hours + 60 * clock_field(text.substr(first + 1, last - first - 1), 60) +
         clock_field(text.substr(last + 1), 60);
}

}  // namespace

std::optional<double> to_seconds(std::string_view text) {
  const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : text.ends_with('s') ? 1 : 0;
  const double seconds = unit > 0 ? unit * clock_field(text.substr(0, text.size() - 1)) : clock_seconds(text);
  return seconds > 0 && seconds < 1e9 ? std::optional(seconds) : std::nullopt;
}

std::string duration_text(double seconds) {
  if (seconds != std::floor(seconds)) return real_text(seconds) + "s";
  const auto total = static_cast<std::int64_t>(seconds);
  return fmt::format("{:02}:{:02}:{:02}", total / 3600, total / 60 % 60, total % 60);
}

}  // namespace trefoil::config
