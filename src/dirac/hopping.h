// The hopping term H, without its kappa.
#pragma once

#include "dirac/spin.h"
#include "lattice/lanes.h"
#include "platform/launch.h"

namespace trefoil {

// For each site of one parity, its eight hops: z U forward and (z U)^+ backward, with z the boundary phase of
// one link. Two rows are stored. As U is in SU(3), the third is z^3 times their conjugate cross product.
template <Precision P>
struct HopLinks {
  using Real = RealOf<P>;
  using Storage = Tiles<Stored<P>, 6 * face_count>;
  static constexpr double unit = P == Precision::half ? 1.0 / fixed_point_range : 1;

  Storage tiles;
  std::array<Complex<Real>, 4> cubed_phases;  // times `unit`

  template <int Face>
  TREFOIL_INLINE std::array<Complex<Real>, 6> rows(int site) const {
    constexpr int first = 6 * Face;
    return unpack(
        tiles.template load<6, Reading::once, first % Storage::per_chunk>(site, first / Storage::per_chunk));
  }

  // In multiples of `unit`.
  template <int Face, class Value>
  TREFOIL_INLINE ColourMatrix<Value> completed(const std::array<Complex<Value>, 6>& r) const {
    ColourMatrix<Value> u{{{r[0], r[1], r[2]}, {r[3], r[4], r[5]}, {}}};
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

// A neighbour, projected for its hop: the value is scale * h.
template <class Real>
struct Projected {
  HalfSpinor<Real> h;
  Real scale;
};

// The projected neighbours beyond one face, unrounded, so that they equal what a local neighbour gives.
// Site number flavour * sites + face_index.
template <Precision P>
struct FaceView {
  using Real = RealOf<P>;
  using Storage = Tiles<Complex<Real>, 6>;
  static constexpr int site_bytes = Storage::site_bytes + (P == Precision::half ? 4 : 0);

  Storage tiles;
  float* scales;
  int sites;

  TREFOIL_INLINE Projected<Real> load(int site) const {
    if constexpr (P == Precision::half) {
      return {tiles.load(site), scales[site]};
    } else {
      return {tiles.load(site), 1};
    }
  }

  TREFOIL_INLINE void store(int site, const Projected<Real>& value) const {
    tiles.store(site, value.h);
    if constexpr (P == Precision::half) scales[site] = value.scale;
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
template <Precision P>
struct Neighbours {
  using Real = RealOf<P>;

  SpinorView<P> field;
  int flavour_stride;
  Site extent;
  Site stride;                                // of Geometry::index
  std::array<FaceView<P>, face_count> halos;  // without sites where there is none

  // `index` is Geometry::index(s).
  template <int Face, bool Boundary>
  TREFOIL_INLINE Projected<Real> across(Site s, int index, int flavour) const {
    constexpr int mu = Face / 2;
    constexpr bool forward = Face % 2 == 1;
    const bool wraps = s[mu] == (forward ? extent[mu] - 1 : 0);
    if constexpr (Boundary) {
      const FaceView<P>& halo = halos[Face];
      if (wraps && halo.sites > 0) return halo.load(flavour * halo.sites + face_index(extent, s, mu));
    }
    const int steps = wraps ? 1 - extent[mu] : 1;
    const int site = ((index + (forward ? steps : -steps) * stride[mu]) >> 1) + flavour * flavour_stride;
    return {project<Face>(field.unscaled(site)), field.scale(site)};
  }
};

// The site of each lane, by coordinates, by Geometry::index, and by half of that.
struct Places {
  std::array<Site, lane_count> sites;
  LaneSites indices;
  LaneSites half_indices;
};

// The sites of one parity that a stencil visits: those whose neighbours are all on this rank, or the others.
//
// The first are a box. It is walked in slabs of z, each through all t, so that a spinor is still in the cache
// when its neighbours in t need it.
struct StencilSites {
  Geometry geometry;
  Parity parity;
  Site origin;
  Divisor x_pairs, y, slab, t;
  int slab_depth;
  const int* boundary;

  template <bool Boundary>
  TREFOIL_INLINE Site site(int item) const {
    if constexpr (Boundary) {
      return geometry.site(parity, boundary[item]);
    } else {
      Site s = origin;
      s.x += 2 * x_pairs.split(item);
      s.y += y.split(item);
      s.z += slab.split(item);
      s.t += t.split(item);
      s.z += slab_depth * item;
      return s.moved(0, s.parity() == parity ? 0 : 1);
    }
  }

  // Spare lanes repeat the first.
  template <bool Boundary>
  TREFOIL_INLINE Places places(int first_item, int items) const {
    Places all;
    TREFOIL_NO_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) {
      all.sites[lane] = site<Boundary>(first_item + (lane < items ? lane : 0));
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
  // A 16-bit kernel has bandwidth to spare, and fetches ahead: its links, then by `prefetch` what it reads
  // next.
  template <int Flavours, bool Boundary, class Prefetch>
  TREFOIL_INLINE std::array<SiteSpinor<Lanes<Real>>, Flavours> at(const Places& places,
                                                                  const Prefetch& prefetch) const {
    std::array<SiteSpinor<Lanes<Real>>, Flavours> sum{};
    for_each_constant<face_count>([&](auto face) {
      if constexpr (P == Precision::half && face() % 2 == 0) {
        if constexpr (face() + 2 < face_count) {
          links.tiles.template prefetch<12>(places.half_indices[0], 3 * (face() / 2 + 1));
        } else {
          prefetch();
        }
      }
      const auto u = link<face()>(places);
      TREFOIL_UNROLL
      for (int f = 0; f < Flavours; ++f) add_neighbour<face(), Boundary>(sum[f], u, places, f);
    });
    return sum;
  }

 private:
  template <int Face>
  TREFOIL_SHARED ColourMatrix<Lanes<Real>> link(const Places& places) const {
    return links.template completed<Face>(
        gather([&](int lane) { return links.template rows<Face>(places.half_indices[lane]); }));
  }

  template <int Face, bool Boundary>
  TREFOIL_SHARED void add_neighbour(SiteSpinor<Lanes<Real>>& sum, const ColourMatrix<Lanes<Real>>& u,
                                    const Places& places, int flavour) const {
    Lanes<Real> weight = factor;
    const auto h = gather([&](int lane) {
      const auto neighbour =
          neighbours.template across<Face, Boundary>(places.sites[lane], places.indices[lane], flavour);
      if constexpr (P == Precision::half) set_lane(weight, lane, factor * neighbour.scale);
      return neighbour.h;
    });
    add_hop<Face>(sum, weight, u, h);
  }
};

// Projects the sites on all faces for the hops of the neighbours beyond them.
template <Precision P>
struct PackFaces {
  static std::string name() { return kernel_name("pack faces", P); }
  static Cost cost() { return {SpinorView<P>::site_bytes + FaceView<P>::site_bytes, 12}; }

  TREFOIL_INLINE void operator()(int item) const {
    for_each_constant<face_count>([&](auto face) {
      const FaceView<P>& outbox = outboxes[face()];
      if (item >= 0 && item < flavours * outbox.sites) {
        const int flavour = item < outbox.sites ? 0 : 1;
        const Site first = slices[face()].site(2 * (item - flavour * outbox.sites));
        const Site s = first.moved(face() < 2 ? 1 : 0, first.parity() == parity ? 0 : 1);
        const int site = geometry.half_index(s) + flavour * geometry.half_volume();
        outbox.store(item, {project<opposite(face())>(field.unscaled(site)), field.scale(site)});
      }
      item -= flavours * outbox.sites;
    });
  }

  Geometry geometry;
  Parity parity;
  int flavours;
  SpinorView<P> field;
  std::array<Box, face_count> slices;
  std::array<FaceView<P>, face_count> outboxes;
};

}  // namespace trefoil
