#pragma once

#include "device/launch.h"

namespace trefoil {

// Moves the words of some sums out of their slots, with the replicas added up, or back. An item is a word.
struct MoveSumWords {
  static std::string name() { return "words of sums"; }
  static Cost cost() { return {.bytes = 8.0 * (exact::replicas + 1)}; }

  TREFOIL_INLINE void operator()(int item) const {
    std::int64_t* slot = slots + item / exact::words_per_sum * exact::words_per_slot;
    if (packing) {
      packed[item] = exact::take_word(slot, item % exact::words_per_sum);
    } else {
      slot[item % exact::words_per_sum] = packed[item];
    }
  }

  std::int64_t* slots;
  std::int64_t* packed;
  bool packing;
};

}  // namespace trefoil
