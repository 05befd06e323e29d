#pragma once

#include "device/launch.h"
#include "solvers/multigrid/rows.h"

namespace trefoil::multigrid {

// Copies the rows on the faces into the outboxes, or the inboxes into the ghosts. An item is a chunk.
struct CopyFaceRows {
  static std::string name() { return "multigrid faces"; }
  static Cost cost() { return {.bytes = 32}; }

  struct Message {
    Chunk<ComplexFloat>* box;
    int first;  // counted in chunks through all faces
    int count;
  };

  TREFOIL_INLINE void operator()(int item) const {
    int face = 0;
    while (item >= messages[face].count) item -= messages[face++].count;
    int position = messages[face].first + item;
    const int chunk = chunks.split(position);
    Chunk<ComplexFloat>& boxed = messages[face].box[item];
    if (!packing) {
      rows(volume + position, chunk) = boxed;
    } else if (rows.holds(face_sites[position])) {
      boxed = rows(face_sites[position], chunk);
    }
  }

  VectorRows rows;
  Divisor chunks;
  const int* face_sites;
  int volume;
  bool packing;
  std::array<Message, face_count> messages;
};

}  // namespace trefoil::multigrid
