// The halos of one application of the hopping term.
#pragma once

#include "dirac/face_kernels.h"

namespace trefoil {

template <Precision P>
class FaceExchange {
 public:
  explicit FaceExchange(const Spinor& field) : channel_(&field.lattice().channel()) {
    const Geometry& geometry = field.lattice().geometry();
    const Site extent = geometry.extent;
    const int flavours = field.layers();
    neighbours_ = {field.view<P>(),
                   field.flavour_stride(),
                   extent,
                   {1, extent.x, extent.x * extent.y, extent.x * extent.y * extent.z},
                   {},
                   {}};
    pack_ = {geometry, field.parity(), flavours, field.view<P>(), {}, {}};
    for (int face = 0; face < face_count; ++face) {
      const int mu = face / 2;
      if (!field.lattice().has_halo(mu)) continue;
      const int sites = geometry.half_volume() / extent[mu];
      const auto view = [&](const std::byte* buffer) {
        using Data = decltype(FaceView<P>::Storage::data);
        return FaceView<P>{{reinterpret_cast<Data>(const_cast<std::byte*>(buffer))}, sites};
      };
      Extents first{};
      Extents size = field.lattice().partition().local();
      first[mu] = face % 2 == 0 ? 0 : extent[mu] - 1;
      size[mu] = 1;
      pack_.slices[face] = Box(first, size);
      pack_.outboxes[face] = view(channel_->outbox(face));
      bytes_[face] = FaceView<P>::Storage::bytes(flavours * sites);
      if constexpr (P == Precision::half) {
        // An outbox is made for links, so it has room for the ghosts after a face of spinors.
        neighbours_.halos[face] = {
            {channel_->outbox(face) + bytes_[face], std::size_t{1} * flavours * sites}};
        unpack_.ghosts[face] = neighbours_.halos[face];
        unpack_.inboxes[face] = view(channel_->inbox(face));
      } else {
        neighbours_.halos[face] = view(channel_->inbox(face));
      }
      neighbours_.face_sites = neighbours_.face_sites.moved(mu, face % 2 * sites);
      pack_items_ += flavours * sites;
    }
    unpack_.flavours = flavours;
  }

  // Its halos are there after `send` and `receive`, until the next exchange.
  const Neighbours<P>& neighbours() const { return neighbours_; }

  bool is_quick() const { return channel_->is_quick(bytes_); }
  void send() const { launch(pack_, pack_items_); }
  void receive() const {
    if (pack_items_ == 0) return;
    channel_->exchange(bytes_);
    if constexpr (P == Precision::half) launch(unpack_, pack_items_);
  }

  // Both, with nothing in between.
  void exchange() const {
    peer::Relay<FaceCargo<P>> relay{{}, {pack_, unpack_}, {}};
    if (!channel_->among_peers(relay)) {
      send();
      return receive();
    }
    for (int i = 0; i < relay.count; ++i) {
      FaceView<P>& box = relay.cargo.pack.outboxes[relay.parcels[i].face];
      box.tiles.data = reinterpret_cast<decltype(box.tiles.data)>(relay.parcels[i].their_inbox);
      relay.first_items[i + 1] = relay.first_items[i] + pack_.flavours * box.sites;
    }
    peer::run(relay, exchange_leaf());
  }

 private:
  HaloChannel* channel_;
  Neighbours<P> neighbours_{};
  PackFaces<P> pack_{};
  UnpackFaces unpack_{};
  int pack_items_ = 0;
  FaceSizes bytes_{};
};

}  // namespace trefoil
