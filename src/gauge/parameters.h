#pragma once

namespace trefoil {

// S = -beta [ (1 - 8 c1) sum of plaquettes + c1 sum of rectangles ].
struct GaugeAction {
  double beta = 0;
  double c1 = 0;
  double anisotropy = 0;  // weights temporal plaquettes by 1 + anisotropy, spatial ones by 1 - anisotropy
};

}  // namespace trefoil
