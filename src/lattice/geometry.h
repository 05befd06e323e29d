// Site numbering on one rank, for kernels.
#pragma once

#include "device/portable.h"
#include "lattice/partition.h"

namespace trefoil {

enum class Parity { even, odd };

constexpr Parity other(Parity parity) { return parity == Parity::even ? Parity::odd : Parity::even; }

// Local coordinates. A direction known only at run time picks by comparison, which keeps them in registers.
struct Site {
  int x, y, z, t;

  TREFOIL_INLINE int operator[](int mu) const { return mu == 0 ? x : mu == 1 ? y : mu == 2 ? z : t; }

  TREFOIL_INLINE Site moved(int mu, int steps) const {
    return {x + (mu == 0 ? steps : 0), y + (mu == 1 ? steps : 0), z + (mu == 2 ? steps : 0),
            t + (mu == 3 ? steps : 0)};
  }

  TREFOIL_INLINE Parity parity() const { return static_cast<Parity>((x + y + z + t) & 1); }
};

constexpr Site as_site(const Extents& e) { return {e[0], e[1], e[2], e[3]}; }

// Numbers the sites of a box, x fastest.
struct Box {
  Site origin{};
  Divisor x, y, z;

  constexpr Box() = default;
  constexpr Box(const Extents& first, const Extents& size)
      : origin(as_site(first)), x(size[0]), y(size[1]), z(size[2]) {}

  TREFOIL_INLINE Site site(int index) const {
    const int dx = x.split(index);
    const int dy = y.split(index);
    const int dz = z.split(index);
    return {origin.x + dx, origin.y + dy, origin.z + dz, origin.t + index};
  }
};

// Layers of neighbours' sites around a block, corners included. Two reach the far side of a rectangle.
constexpr int deep_halo = 2;

// A site has three numbers:
//   index           lexicographic, x fastest, 0 .. volume - 1: momenta
//   index / 2       among the sites of its parity: spinors
//   extended_index  lexicographic in the block with its deep halos: links
struct Geometry {
  Site extent;
  Site halo;    // deep_halo along the directions that exchange halos, else 0
  Site origin;  // global coordinates of site 0; all even
  Site global;
  Box block;

  TREFOIL_INLINE int volume() const { return extent.x * extent.y * extent.z * extent.t; }
  TREFOIL_INLINE int half_volume() const { return volume() / 2; }
  TREFOIL_INLINE int extended(int mu) const { return extent[mu] + 2 * halo[mu]; }
  TREFOIL_INLINE int extended_volume() const { return extended(0) * extended(1) * extended(2) * extended(3); }

  TREFOIL_INLINE Site site(int index) const { return block.site(index); }

  TREFOIL_INLINE Site site(Parity parity, int half_index) const {
    const Site first = block.site(2 * half_index);
    return first.moved(0, first.parity() == parity ? 0 : 1);
  }

  TREFOIL_INLINE int index(Site s) const {
    return s.x + extent.x * (s.y + extent.y * (s.z + extent.z * s.t));
  }
  TREFOIL_INLINE int half_index(Site s) const { return index(s) >> 1; }

  // `s` may lie up to deep_halo sites outside the block, in any directions.
  TREFOIL_INLINE int extended_index(Site s) const {
    const auto place = [this](int x, int mu) {
      const int size = extended(mu);
      x += halo[mu];
      return x < 0 ? x + size : x >= size ? x - size : x;
    };
    return place(s.x, 0) +
           extended(0) * (place(s.y, 1) + extended(1) * (place(s.z, 2) + extended(2) * place(s.t, 3)));
  }

  // The site's position in an ILDG file.
  TREFOIL_INLINE std::int64_t global_index(Site s) const {
    return lexicographic({origin.x + s.x, origin.y + s.y, origin.z + s.z, origin.t + s.t},
                         {global.x, global.y, global.z, global.t});
  }
};

// Along the directions in `self_halo`, a rank that is its own neighbour still exchanges halos.
constexpr Geometry make_geometry(const Partition& partition, const std::array<bool, 4>& self_halo = {}) {
  Extents halo{};
  for (int mu = 0; mu < 4; ++mu) halo[mu] = partition.grid[mu] > 1 || self_halo[mu] ? deep_halo : 0;
  return {as_site(partition.local()), as_site(halo), as_site(partition.origin()), as_site(partition.global),
          Box({}, partition.local())};
}

}  // namespace trefoil
