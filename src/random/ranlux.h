// Lüscher's ranlxd and ranlxs, with random access.
//
// A lane of RANLUX, w_n = w_{n-5} - w_{n-12} - borrow in base b = 2^48, is the linear congruential generator
// x <- x / b modulo m = b^12 - b^5 + 1 (Tezuka, L'Ecuyer and Couture). A jump of any length is therefore a
// modular power, and each thread of each rank makes just its own part of the serial stream.
#pragma once

#include <array>
#include <cstdint>

namespace trefoil {
namespace ranlux {

constexpr int digit_bits = 48;
constexpr int long_lag = 12;
constexpr int short_lag = 5;
constexpr int lane_count = 4;
constexpr std::int64_t digit_mask = (std::int64_t{1} << digit_bits) - 1;

// In base b, least significant first.
using Digits = std::array<std::int64_t, long_lag>;

// x y / b^12 modulo m, by Montgomery's reduction.
constexpr Digits multiply(const Digits& x, const Digits& y) {
  Digits quotient{};
  Digits result{};
  __int128 column = 0;
  for (int k = 0; k < 2 * long_lag; ++k) {
    for (int i = k < long_lag ? 0 : k - long_lag + 1; i <= k && i < long_lag; ++i) {
      column += static_cast<__int128>(x[i]) * y[k - i];
    }
    if (k >= short_lag && k < short_lag + long_lag) column -= quotient[k - short_lag];
    if (k < long_lag) {
      quotient[k] = static_cast<std::int64_t>(-column & digit_mask);
      column += quotient[k];
    } else {
      column += quotient[k - long_lag];
      result[k - long_lag] = static_cast<std::int64_t>(column & digit_mask);
    }
    column >>= digit_bits;
  }
  // The result is below 2 m: subtract m unless that makes it negative.
  Digits reduced{};
  std::int64_t carry = 0;
  for (int k = 0; k < long_lag; ++k) {
    carry += result[k] + (k == short_lag ? 1 : 0) - (k == 0 ? 1 : 0);
    reduced[k] = carry & digit_mask;
    carry >>= digit_bits;
  }
  return column + carry > 0 ? reduced : result;
}

// multiply(x, jump(steps)) advances a lane x. It is b^(12 - steps), for steps > 0.
constexpr Digits jump(std::uint64_t steps) {
  Digits one_step{};
  one_step[long_lag - 1] = 1;
  int bit = 63;
  while ((steps >> bit) == 0) --bit;
  Digits power = one_step;
  while (--bit >= 0) {
    power = multiply(power, power);
    if (((steps >> bit) & 1) != 0) power = multiply(power, one_step);
  }
  return power;
}

// The next twelve w of a lane: the digits of -x / m modulo b^12.
constexpr Digits upcoming(const Digits& x) {
  Digits w{};
  std::int64_t column = 0;
  for (int k = 0; k < long_lag; ++k) {
    column += x[k] - (k >= short_lag ? w[k - short_lag] : 0);
    w[k] = -column & digit_mask;
    column = (column + w[k]) >> digit_bits;
  }
  return w;
}

}  // namespace ranlux

// Its whole state is the seed, the level and position().
class Ranlux {
 public:
  static Ranlux ranlxd(int level, std::uint32_t seed);  // 48-bit numbers; levels 1 and 2
  static Ranlux ranlxs(int level, std::uint32_t seed);  // 24-bit numbers; levels 0, 1 and 2

  // How many numbers have been drawn.
  std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position) { position_ = position; }
  void skip(std::uint64_t count) { position_ += count; }

  // Uniform in [0, 1).
  double next();

  // Writes the `count` numbers that start `offset` after the position, without moving it.
  constexpr void peek(std::uint64_t offset, int count, double* numbers) const {
    const int block_size = parts_ * ranlux::lane_count * ranlux::long_lag;
    const std::uint64_t first = position_ + offset;
    // A block holds the last twelve of a lane's `luxury_` steps.
    const ranlux::Digits to_first_block = ranlux::jump((first / block_size + 1) * luxury_ - ranlux::long_lag);
    const int part_bits = ranlux::digit_bits / parts_;
    const std::int64_t range = std::int64_t{1} << part_bits;
    const double unit = 1.0 / static_cast<double>(range);
    const int skipped = static_cast<int>(first % block_size);
    for (int lane = 0; lane < ranlux::lane_count; ++lane) {
      ranlux::Digits x = seeded_[lane];
      for (int start = -skipped; start < count; start += block_size) {
        x = ranlux::multiply(x, start == -skipped ? to_first_block : to_next_block_);
        const ranlux::Digits w = ranlux::upcoming(x);
        for (int k = 0; k < parts_ * ranlux::long_lag; ++k) {
          const int index = start + k * ranlux::lane_count + lane;
          if (index < 0 || index >= count) continue;
          const std::int64_t part = parts_ == 1 ? w[k] : (w[k / 2] >> (k % 2 * part_bits)) & (range - 1);
          numbers[index] = unit * static_cast<double>(part);
        }
      }
    }
  }

 private:
  Ranlux(int luxury, int parts, std::uint32_t seed);

  int luxury_;  // steps of a lane for each block
  int parts_;   // numbers cut from each w
  std::array<ranlux::Digits, ranlux::lane_count> seeded_{};
  ranlux::Digits to_next_block_;
  std::uint64_t position_ = 0;
};

}  // namespace trefoil
