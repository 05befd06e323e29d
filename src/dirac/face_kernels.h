// The kernels that fill and empty the boxes of a spinor's halos.
#pragma once

#include "communication/peer_launch.h"
#include "dirac/hopping.h"

namespace trefoil {

// Projects the sites on all faces for the hops of the neighbours beyond them.
template <Precision P>
struct PackFaces {
  static std::string name() { return kernel_name("pack faces", P); }
  static Cost cost() { return {SpinorView<P>::site_bytes + FaceView<P>::Storage::site_bytes, 12}; }

  TREFOIL_INLINE void operator()(int item) const {
    for_each_constant<face_count>([&](auto face) {
      const FaceView<P>& outbox = outboxes[face()];
      if (item >= 0 && item < flavours * outbox.sites) {
        const int flavour = item < outbox.sites ? 0 : 1;
        const Site first = slices[face()].site(2 * (item - flavour * outbox.sites));
        const Site s = first.moved(face() < 2 ? 1 : 0, first.parity() == parity ? 0 : 1);
        const int site = geometry.half_index(s) + flavour * geometry.half_volume();
        outbox.template store<opposite(face())>(item, field, site);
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

// Expands the 16-bit faces that have arrived to ghosts. The items are those of PackFaces.
struct UnpackFaces {
  static constexpr Precision half = Precision::half;
  static std::string name() { return kernel_name("unpack faces", half); }
  static Cost cost() { return {PackFaces<half>::cost().bytes, 0}; }

  TREFOIL_INLINE void operator()(int item) const {
    for_each_constant<face_count>([&](auto face) {
      const int places = flavours * inboxes[face()].sites;
      if (item >= 0 && item < places) inboxes[face()].template expand<face()>(item, ghosts[face()]);
      item -= places;
    });
  }

  int flavours;
  std::array<FaceView<half>, face_count> inboxes;
  std::array<SpinorWriter<half>, face_count> ghosts;
};

// Both in one, for a peer::Relay.
template <Precision P>
struct FaceCargo {
  PackFaces<P> pack;
  UnpackFaces to_ghosts;

  TREFOIL_INLINE void unpack([[maybe_unused]] int item) const {
    if constexpr (P == Precision::half) to_ghosts(item);
  }
};

}  // namespace trefoil
