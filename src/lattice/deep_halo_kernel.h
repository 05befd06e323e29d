#pragma once

#include "device/launch.h"
#include "lattice/geometry.h"
#include "lattice/tiles.h"

namespace trefoil {

// Copies two slabs of an extended field to or from the halo buffers. An item is a site of one slab.
struct CopySlabs {
  static std::string name() { return "deep halo"; }
  Cost cost() const { return {.bytes = 32.0 * chunks}; }

  TREFOIL_INLINE void operator()(int item) const {
    const bool upper = item >= slab_sites;
    const int place = upper ? item - slab_sites : item;
    const int site = geometry.extended_index(slab.site(place).moved(mu, upper ? distance : 0));
    Chunk<double>* in_field =
        field + std::size_t{1} * (site / tile_sites) * chunks * tile_sites + site % tile_sites;
    Chunk<double>* in_buffer = (upper ? upper_buffer : lower_buffer) + place;
    for (int c = 0; c < chunks; ++c, in_field += tile_sites, in_buffer += slab_sites) {
      if (packing) {
        *in_buffer = *in_field;
      } else {
        *in_field = *in_buffer;
      }
    }
  }

  Geometry geometry;
  Chunk<double>* field;
  int chunks;
  int mu;
  Box slab;      // the lower one
  int distance;  // to the upper one
  int slab_sites;
  bool packing;
  Chunk<double>* lower_buffer;
  Chunk<double>* upper_buffer;
};

}  // namespace trefoil
