// The hopping term H, without its kappa.
#pragma once

#include "device/launch.h"
#include "dirac/faces.h"
#include "lattice/lanes.h"

namespace trefoil {

// For each site of one parity, its eight hops: z U forward and (z U)^+ backward, with z the boundary phase of
// one link. Two rows are stored, column by column. As U is in SU(3), the third is z^3 times their conjugate
// cross product.
template <Precision P>
struct HopLinks {
  using Real = RealOf<P>;
  using Storage = Tiles<Stored<P>, 6 * face_count>;
  static constexpr double unit = P == Precision::half ? 1.0 / fixed_point_range : 1;

  Storage tiles;
  std::array<Complex<Real>, 4> cubed_phases;  // times unit * low_unit

  template <int Face>
  TREFOIL_INLINE std::array<Complex<Real>, 6> rows(int site) const {
    constexpr int first = 6 * Face;
    return unpack(
        tiles.template load<6, Reading::once, first % Storage::per_chunk>(site, first / Storage::per_chunk));
  }

  // In multiples of `unit`; the middle row also has a factor low_unit.
  template <int Face, class Value>
  TREFOIL_INLINE ColourMatrix<Value> completed(const std::array<Complex<Value>, 6>& r) const {
    ColourMatrix<Value> u{{{r[0], r[2], r[4]}, {r[1], r[3], r[5]}, {}}};
    const auto phase =
        complex_cast<Value>(Face % 2 == 1 ? cubed_phases[Face / 2] : conj(cubed_phases[Face / 2]));
    TREFOIL_UNROLL
    for (int column = 0; column < 3; ++column) u(2, column) = phase * conjugate_cross(u, 0, 1, column);
    return u;
  }

  template <int Face>
  TREFOIL_INLINE ColourMatrix<Real> load(int site) const {
    return completed<Face>(rows<Face>(site));
  }
};

// Among the sites of one parity in a slice of constant coordinate mu.
TREFOIL_INLINE int face_index(const Site& extent, Site s, int mu) {
  int index = 0;
  TREFOIL_UNROLL
  for (int nu = 3; nu >= 0; --nu) {
    if (nu != mu) index = index * extent[nu] + s[nu];
  }
  return index >> 1;
}

// A field of one parity as the sites of the other see it.
//
// A hop only chooses between two addresses, in the field or beyond the face. A branch would keep the eight
// hops' loads from overlapping. So a 16-bit face is first expanded to "ghosts": spinors, stored as the field
// is, that project to what the other rank sent.
template <Precision P>
struct Neighbours {
  SpinorView<P> field;
  int flavour_stride;
  Site extent;
  Site stride;      // of Geometry::index
  Site face_sites;  // 0 along a direction without halos
  std::array<std::conditional_t<P == Precision::half, SpinorWriter<P>, FaceView<P>>, face_count> halos;

  // `index` is Geometry::index(s). In 16 bits this is the projected neighbour. Otherwise it is the neighbour
  // itself, which a CPU projects for several lanes at once; a halo's h comes as (h, 0), which projects to h.
  template <int Face, bool Halos>
  TREFOIL_INLINE auto across(Site s, int index, int flavour) const {
    constexpr int mu = Face / 2;
    constexpr bool forward = Face % 2 == 1;
    const bool wraps = s[mu] == (forward ? extent[mu] - 1 : 0);
    const int steps = 1 - static_cast<int>(wraps) * extent[mu];
    const bool beyond = Halos && wraps && face_sites[mu] > 0;
    const int site =
        beyond ? flavour * face_sites[mu] + face_index(extent, s, mu)
               : ((index + (forward ? steps : -steps) * stride[mu]) >> 1) + flavour * flavour_stride;
    if constexpr (P == Precision::half) {
      SpinorView<P> from = field;
      from.tiles.data = beyond ? halos[Face].tiles.data : field.tiles.data;
      from.scales = beyond ? halos[Face].scales : field.scales;
      return projection_of<Face>(from, site);
    } else if constexpr (Halos) {
      using Half = ReadTiles<Complex<RealOf<P>>, 6>;
      const Half start{beyond ? halos[Face].tiles.chunk(site, 0) : field.tiles.chunk(site, 0)};
      const auto upper = start.load(0);
      const auto lower = start.load(0, beyond ? 0 : Half::chunks);
      SiteSpinor<RealOf<P>> psi;
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) {
        psi[i] = upper[i];
        psi[6 + i] = {beyond ? 0 : lower[i].re, beyond ? 0 : lower[i].im};
      }
      return psi;
    } else {
      return field.unscaled(site);
    }
  }
};

// The site of each lane, by coordinates, by Geometry::index, and by half of that.
struct Places {
  std::array<Site, lane_count> sites;
  LaneSites indices;
  LaneSites half_indices;
};

// The sites of one parity that a stencil visits: a box, or else those next to a halo, which `boundary` lists.
// One kernel serves both, as two that run side by side evict each other's instructions.
//
// The box is walked in slabs of z, each through all t, so that a spinor is still in the cache
// when its neighbours in t need it.
struct StencilSites {
  Geometry geometry;
  Parity parity;
  Site origin;
  Divisor x_pairs, y, slab, t;
  int slab_depth;
  const int* boundary;

  template <bool Halos>
  TREFOIL_INLINE Site site(int item) const {
    if (Halos && boundary != nullptr) return geometry.site(parity, boundary[item]);
    Site s = origin;
    s.x += 2 * x_pairs.split(item);
    s.y += y.split(item);
    s.z += slab.split(item);
    s.t += t.split(item);
    s.z += slab_depth * item;
    return s.moved(0, s.parity() == parity ? 0 : 1);
  }

  // Spare lanes repeat the first.
  template <bool Halos>
  TREFOIL_INLINE Places places(int first_item, int items) const {
    Places all;
    TREFOIL_NO_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) {
      all.sites[lane] = site<Halos>(first_item + (lane < items ? lane : 0));
      all.indices[lane] = geometry.index(all.sites[lane]);
      all.half_indices[lane] = all.indices[lane] >> 1;
    }
    return all;
  }
};

template <Precision P>
struct Hopping {
  using Real = RealOf<P>;
  static constexpr double flops = 1320;

  StencilSites sites;
  HopLinks<P> links;
  Neighbours<P> neighbours;
  Real factor;  // times HopLinks::unit

  // factor * (H field)(s); the flavours share each link.
  // In 16 bits there is bandwidth to spare for fetching the links ahead. `prefetch` is called near the end.
  template <int Flavours, bool Halos, class Prefetch>
  TREFOIL_INLINE std::array<SiteSpinor<Lanes<Real>>, Flavours> at(const Places& places,
                                                                  const Prefetch& prefetch) const {
    std::array<SiteSpinor<Lanes<Real>>, Flavours> sum{};
    for_each_constant<face_count>([&](auto face) {
      if constexpr (P == Precision::half && face() % 2 == 0 && face() + 2 < face_count) {
        links.tiles.template prefetch<12>(places.half_indices[0], 3 * (face() / 2 + 1));
      }
      if constexpr (face() + 2 == face_count) prefetch();
      const auto u = link<face()>(places);
      TREFOIL_UNROLL
      for (int f = 0; f < Flavours; ++f) add_neighbour<face(), Halos>(sum[f], u, places, f);
    });
    return sum;
  }

 private:
  template <int Face>
  TREFOIL_SHARED ColourMatrix<Lanes<Real>> link(const Places& places) const {
    return links.template completed<Face>(
        gather([&](int lane) { return links.template rows<Face>(places.half_indices[lane]); }));
  }

  template <int Face, bool Halos>
  TREFOIL_SHARED void add_neighbour(SiteSpinor<Lanes<Real>>& sum, const ColourMatrix<Lanes<Real>>& u,
                                    const Places& places, int flavour) const {
    Lanes<Real> weight = factor;
    const auto values = gather([&](int lane) {
      const auto neighbour =
          neighbours.template across<Face, Halos>(places.sites[lane], places.indices[lane], flavour);
      if constexpr (P == Precision::half) {
        set_lane(weight, lane, factor * neighbour.scale);
        return neighbour.unscaled;
      } else {
        return neighbour;
      }
    });
    if constexpr (P == Precision::half) {
      add_hop<Face, P>(sum, weight, u, values);
    } else {
      add_hop<Face, P>(sum, weight, u, project<Face>(values));
    }
  }
};

}  // namespace trefoil
