#include "lattice/reorder.h"

#include <algorithm>

namespace trefoil {
namespace {

// Calls move(kernel, items, offset in doubles, bytes) for each piece of the array.
template <class Move>
void in_pieces(const Lattice& lattice, const TiledField& field, bool to_field, Move move) {
  const std::size_t site_bytes = sizeof(Chunk<double>) * field.chunks;
  const Buffer staging(site_bytes * std::min(sites_per_piece, field.sites));
  for (int first = 0; first < field.sites; first += sites_per_piece) {
    const int sites = std::min(sites_per_piece, field.sites - first);
    move(ReorderSites{lattice.geometry(), field, staging.data<Chunk<double>>(), first, to_field},
         sites * field.chunks, site_bytes / sizeof(double) * first, site_bytes * sites);
  }
}

}  // namespace

void upload_sites(const Lattice& lattice, const TiledField& field, const double* host) {
  in_pieces(lattice, field, true,
            [&](const ReorderSites& kernel, int items, std::size_t offset, std::size_t bytes) {
              upload(kernel.array, host + offset, bytes);
              launch(kernel, items);
            });
}

void download_sites(const Lattice& lattice, const TiledField& field, double* host) {
  in_pieces(lattice, field, false,
            [&](const ReorderSites& kernel, int items, std::size_t offset, std::size_t bytes) {
              launch(kernel, items);
              download(host + offset, kernel.array, bytes);
            });
}

}  // namespace trefoil
