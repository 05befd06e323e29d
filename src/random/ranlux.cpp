#include "random/ranlux.h"

#include <fmt/core.h>

#include "base/errors.h"

namespace trefoil {
namespace {

int luxury_of(int level, int lowest_level) {
  constexpr std::array<int, 3> steps{109, 202, 397};
  if (level < lowest_level || level > 2) {
    throw InputError(fmt::format("the RANLUX level must be from {} to 2, not {}", lowest_level, level));
  }
  return steps[level];
}

// The next 24 bits of the sequence b_{n+31} = b_n xor b_{n+18}, the first being the most significant.
std::int64_t next_seed_word(std::uint32_t& bits) {
  std::int64_t word = 0;
  for (int i = 0; i < 24; ++i) {
    word = 2 * word + (bits & 1U);
    bits = (bits >> 1) | (((bits ^ (bits >> 18)) & 1U) << 30);
  }
  return word;
}

// The congruential state of a lane with the history w and no borrow: w - floor(w / b^7).
ranlux::Digits congruential_state(const ranlux::Digits& w) {
  ranlux::Digits x{};
  std::int64_t carry = 0;
  for (int k = 0; k < ranlux::long_lag; ++k) {
    carry += w[k] - (k < ranlux::short_lag ? w[k + ranlux::long_lag - ranlux::short_lag] : 0);
    x[k] = carry & ranlux::digit_mask;
    carry >>= ranlux::digit_bits;
  }
  return x;
}

}  // namespace

Ranlux Ranlux::ranlxd(int level, std::uint32_t seed) { return {luxury_of(level, 1), 1, seed}; }

Ranlux Ranlux::ranlxs(int level, std::uint32_t seed) { return {luxury_of(level, 0), 2, seed}; }

Ranlux::Ranlux(int luxury, int parts, std::uint32_t seed)
    : luxury_(luxury), parts_(parts), to_next_block_(ranlux::jump(luxury)) {
  std::uint32_t bits = seed & 0x7fffffffU;
  for (int lane = 0; lane < ranlux::lane_count; ++lane) {
    ranlux::Digits w{};
    for (int k = 0; k < 2 * ranlux::long_lag; ++k) {
      // ranlxs complements the words that ranlxd leaves alone.
      const bool complement = (k % 4 == lane) == (parts == 2);
      w[k / 2] |= (next_seed_word(bits) ^ (complement ? 0xffffff : 0)) << (24 * (k % 2));
    }
    seeded_[lane] = congruential_state(w);
  }
}

double Ranlux::next() {
  double number = 0;
  peek(0, 1, &number);
  skip(1);
  return number;
}

}  // namespace trefoil
