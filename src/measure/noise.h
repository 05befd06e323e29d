// Gaussian noise for the monitors. It takes nothing from the chain's stream.
#pragma once

#include <string>

#include "lattice/spinor.h"
#include "random/stream.h"

namespace trefoil {

// Density exp(-|eta|^2) on the odd sites. Philox's key is the seed changed by the label's FNV-1a hash, so
// fields with different labels are independent of each other and of the chain, whichever generator that has.
inline Spinor labelled_noise(const Lattice& lattice, int flavours, std::uint64_t seed,
                             std::int64_t trajectory, const std::string& label) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : label) hash = (hash ^ c) * 0x100000001b3;
  Spinor eta(lattice, flavours);
  RandomStream({Generator::philox, seed ^ hash}, trajectory).gaussian(eta);
  return eta;
}

}  // namespace trefoil
