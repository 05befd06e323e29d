#pragma once

#include "device/launch.h"
#include "lattice/spinor.h"

namespace trefoil {

// previous = factor * source - previous: the terms of the Chebyshev recurrence that do not fit on the
// stencil.
struct ChebyshevSource {
  static std::string name() { return "Chebyshev source"; }
  static Cost cost() { return {3 * SpinorView<Precision::single>::site_bytes, 48}; }

  TREFOIL_INLINE void operator()(int site) const {
    auto values = previous.load(site);
    const auto terms = source.load(site);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) values[i] = mad(factor, terms[i], -values[i]);
    previous.store(site, values);
  }

  SpinorWriter<Precision::single> previous;
  SpinorView<Precision::single> source;
  float factor;
};

}  // namespace trefoil
