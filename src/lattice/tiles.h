// The memory layout of all fields: tiles of 32 sites, in 16-byte chunks.
//
// Chunk c of site s is number (s / 32 * chunks + c) * 32 + s % 32, so a warp reads 512 contiguous bytes and
// a site's chunks lie at constant strides.
#pragma once

#include <cstddef>

#include "device/portable.h"

namespace trefoil {

constexpr int tile_sites = 32;

constexpr std::size_t padded_to_tiles(std::size_t sites) {
  return (sites + tile_sites - 1) / tile_sites * tile_sites;
}

// A view of `Count` numbers of type T for each site.
template <class T, int Count, bool Writable = true>
struct Tiles {
  using Unit = std::conditional_t<Writable, Chunk<T>, const Chunk<T>>;
  static constexpr int per_chunk = Chunk<T>::size;
  static constexpr int chunks = (Count + per_chunk - 1) / per_chunk;
  static constexpr int site_bytes = 16 * chunks;
  static constexpr std::size_t bytes(std::size_t sites) { return padded_to_tiles(sites) * site_bytes; }

  Unit* data;

  // most_sites_of_a_rank keeps a chunk's number within 32 bits.
  TREFOIL_INLINE Unit* chunk(int site, int index) const {
    const auto s = static_cast<unsigned>(site);
    return data + (s + s / tile_sites * ((chunks - 1) * tile_sites)) + index * tile_sites;
  }

  // N numbers, after the first `Skipped` of chunk `first_chunk`.
  template <int N = Count, Reading How = Reading::cached, int Skipped = 0>
  TREFOIL_INLINE std::array<T, N> load(int site, int first_chunk = 0) const {
    std::array<T, N> values;
    const Unit* start = chunk(site, first_chunk);
    TREFOIL_UNROLL
    for (int c = 0; c * per_chunk < Skipped + N; ++c) {
      const Chunk<T>& loaded = load_chunk<How>(start + c * tile_sites);
      TREFOIL_UNROLL
      for (int i = 0; i < per_chunk; ++i) {
        const int place = c * per_chunk + i - Skipped;
        if (place >= 0 && place < N) values[place] = loaded.values[i];
      }
    }
    return values;
  }

  // Has a GPU fetch the first N numbers from `first_chunk` on into its L2 cache, for the site's whole tile.
  template <int N = Count>
  TREFOIL_INLINE void prefetch(int site, int first_chunk = 0) const {
    if (!in_gpu_code) return;
    constexpr int lines = N / per_chunk * 4;
    const unsigned lane = static_cast<unsigned>(site) % tile_sites;
    TREFOIL_UNROLL
    for (int line = 0; line < lines; line += tile_sites) {
      const auto* address = chunk(site, 0) + 7 * lane + first_chunk * tile_sites + 8 * line;
      if (line + tile_sites <= lines || line + static_cast<int>(lane) < lines) prefetch_line(address);
    }
  }

  // Fills up the last chunk with zeros.
  template <std::size_t N>
  TREFOIL_INLINE void store(int site, const std::array<T, N>& values, int first_chunk = 0) const {
    static_assert(Writable, "this is the view of a const field");
    Unit* start = chunk(site, first_chunk);
    TREFOIL_UNROLL
    for (int c = 0; c * per_chunk < static_cast<int>(N); ++c) {
      Chunk<T> stored;
      TREFOIL_UNROLL
      for (int i = 0; i < per_chunk; ++i) {
        stored.values[i] = c * per_chunk + i < static_cast<int>(N) ? values[c * per_chunk + i] : T{};
      }
      start[c * tile_sites] = stored;
    }
  }
};

template <class T, int Count>
using ReadTiles = Tiles<T, Count, false>;

// For a field's writer, which extends its view and is handed out by a field that is not const.
template <class T, int Count>
TREFOIL_INLINE Tiles<T, Count> writable(const ReadTiles<T, Count>& tiles) {
  return {const_cast<Chunk<T>*>(tiles.data)};
}

}  // namespace trefoil
