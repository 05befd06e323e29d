// Between a host array of sites and a field of doubles in tiles. The reordering runs on the device.
#pragma once

#include "device/launch.h"
#include "lattice/lattice.h"
#include "lattice/tiles.h"

namespace trefoil {

// A field travels to or from the host through a buffer of at most so many sites.
constexpr int sites_per_piece = 1 << 16;

struct TiledField {
  Chunk<double>* data;
  int chunks;
  int sites;
  bool extended;  // has deep halos, which the host array lacks
};

void upload_sites(const Lattice& lattice, const TiledField& field, const double* host);
void download_sites(const Lattice& lattice, const TiledField& field, double* host);

// An item is a chunk of the array.
struct ReorderSites {
  static std::string name() { return "reorder"; }
  static Cost cost() { return {.bytes = 32}; }

  TREFOIL_INLINE void operator()(int item) const {
    int site = first_site + item / field.chunks;
    if (field.extended) site = geometry.extended_index(geometry.site(site));
    const std::size_t row = std::size_t{1} * (site / tile_sites) * field.chunks + item % field.chunks;
    Chunk<double>& tiled = field.data[row * tile_sites + site % tile_sites];
    if (to_field) {
      tiled = array[item];
    } else {
      array[item] = tiled;
    }
  }

  Geometry geometry;
  TiledField field;
  Chunk<double>* array;
  int first_site;
  bool to_field;
};

}  // namespace trefoil
