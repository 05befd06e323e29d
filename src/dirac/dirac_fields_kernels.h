#pragma once

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "gauge/paths.h"
#include "lattice/gauge_field.h"

namespace trefoil {

// An item is a LinkItem, and makes the two hops along its direction.
struct BuildHopLinks {
  static std::string name() { return "links for the stencil"; }
  static Cost cost() { return {LinkView::link_bytes + 192, 72}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int index = link_item(item).site;
    const int mu = link_item(item).mu;
    if (index >= links.geometry.volume()) return;
    const Site s = links.geometry.site(index);
    const Matrix backward = adjoint(phases[mu] * links(s.moved(mu, -1), mu));
    const Matrix forward = phases[mu] * links(s, mu);
    const auto store = [&](const Matrix& u, int first_chunk) {
      out[static_cast<int>(s.parity())].store(
          index >> 1, std::array{u(0, 0), u(1, 0), u(0, 1), u(1, 1), u(0, 2), u(1, 2)}, first_chunk);
    };
    store(backward, 12 * mu);
    store(forward, 12 * mu + 6);
  }

  LinkView links;
  std::array<Complex<double>, 4> phases;
  std::array<HopLinks<Precision::full>::Storage, 2> out;
};

// t_k = -i (G_ij -+ G_tk) / 8 on the two chiralities, with G = C - C^+ and i, j, k cyclic.
// An item is a LinkItem whose direction is k.
struct BuildClover {
  using Block = CloverBlock<double>;
  static std::string name() { return "clover term"; }
  static Cost cost() { return {LinkView::link_bytes + 112, 3900}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int index = link_item(item).site;
    const int k = link_item(item).mu;
    if (index >= links.geometry.volume()) return;
    const Site s = links.geometry.site(index);
    const auto& tiles = out[static_cast<int>(s.parity())];
    const auto real = [&](int chirality, int place) -> double& {
      Complex<double>& pair = tiles.chunk(index >> 1, Block::stored_place(chirality, place / 2))->values[0];
      return place % 2 == 0 ? pair.re : pair.im;
    };
    if (k == time_direction) {
      real(0, 2 * Block::size - 1) = real(1, 2 * Block::size - 1) = 0;  // the padding
      return;
    }
    Matrix electric{};
    Matrix magnetic{};
    TREFOIL_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      electric = magnetic;
      magnetic =
          field_strength(links, s, pass == 0 ? time_direction : (k + 1) % 3, pass == 0 ? k : (k + 2) % 3);
    }
    TREFOIL_UNROLL
    for (int chirality = 0; chirality < 2; ++chirality) {
      const Matrix t =
          Complex<double>{0, -0.125} * (chirality == 0 ? magnetic - electric : magnetic + electric);
      TREFOIL_UNROLL
      for (int row = 0; row < 3; ++row) {
        real(chirality, Block::diagonal_place(k, row)) = t(row, row).re;
        TREFOIL_UNROLL
        for (int column = row + 1; column < 3; ++column) {
          tiles.chunk(index >> 1, Block::stored_place(chirality, Block::upper_place(k, row, column)))
              ->values[0] = t(row, column);
        }
      }
    }
  }

  LinkView links;
  std::array<CloverView<Precision::full>::Storage, 2> out;
};

// Rounds a field of doubles in tiles. An item is four complex numbers of a site.
template <Precision P>
struct RoundTiles {
  static std::string name() { return kernel_name("round links and clover term", P); }
  static Cost cost() { return {.bytes = 4 * (sizeof(Complex<double>) + sizeof(Stored<P>))}; }

  TREFOIL_INLINE void operator()(int site) const { out.store(site, pack<P>(in.load(site), inverse_scale)); }

  // A tile of 4 n numbers is n tiles of four.
  Tiles<Stored<P>, 4> out;
  Tiles<Complex<double>, 4> in;
  float inverse_scale;
};

}  // namespace trefoil
