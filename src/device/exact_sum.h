// Sums that do not depend on the order of their terms.
//
// A double is cut into 26-bit digits at fixed binary positions, and the digits are added in 64-bit words.
// Integer addition is associative, so threads, warps and ranks may combine in any order.
#pragma once

#include "device/portable.h"

namespace trefoil::exact {

constexpr int digit_bits = 26;  // the digits of a warp add up within 32 bits
constexpr int non_finite_word = 81;
constexpr int words_per_sum = 96;
constexpr int replicas = 4;  // copies of the words, which spread the GPU's atomic additions
constexpr int words_per_slot = replicas * words_per_sum;

struct Digits {
  int first_word;
  int low, middle, high;
};

TREFOIL_INLINE Digits digits(double term) {
  constexpr std::uint64_t digit_mask = (1U << digit_bits) - 1;
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  const auto bits = bits_as<std::uint64_t>(term);
  const int exponent = static_cast<int>(bits >> 52) & 0x7ff;
  if (exponent == 0x7ff) return {non_finite_word, 1, 0, 0};
  const std::uint64_t mantissa = (bits & (hidden_bit - 1)) | (exponent > 0 ? hidden_bit : 0);
  const int position = exponent > 0 ? exponent - 1 : 0;
  const int shift = position % digit_bits;
  const std::uint64_t rest = mantissa >> (digit_bits - shift);
  const int sign = (bits >> 63) != 0 ? -1 : 1;
  return {position / digit_bits, sign * static_cast<int>((mantissa << shift) & digit_mask),
          sign * static_cast<int>(rest & digit_mask), sign * static_cast<int>(rest >> digit_bits)};
}

TREFOIL_INLINE double word_value(std::int64_t word, int index) {
  if (word == 0) return 0;
  return index == non_finite_word ? NAN : std::scalbn(static_cast<double>(word), digit_bits * index - 1074);
}

// Word `index` of a slot, added up over the replicas, which are set to zero.
TREFOIL_INLINE std::int64_t take_word(std::int64_t* slot, int index) {
  std::int64_t word = 0;
  TREFOIL_UNROLL
  for (int replica = 0; replica < replicas; ++replica) word += slot[replica * words_per_sum + index];
  TREFOIL_UNROLL
  for (int replica = 0; replica < replicas; ++replica) slot[replica * words_per_sum + index] = 0;
  return word;
}

// Adds the replicas of `count` slots to the words of as many sums.
inline void add_replicas(std::int64_t* words, const std::int64_t* slots, int count) {
  for (int i = 0; i < count * words_per_slot; ++i)
    words[i / words_per_slot * words_per_sum + i % words_per_sum] += slots[i];
}

inline void add(std::int64_t* words, double term) {
  const Digits d = digits(term);
  words[d.first_word] += d.low;
  words[d.first_word + 1] += d.middle;
  words[d.first_word + 2] += d.high;
}

inline double total(const std::int64_t* words) {
  double sum = 0;
  for (int i = non_finite_word; i >= 0; --i) sum += word_value(words[i], i);
  return sum;
}

}  // namespace trefoil::exact
