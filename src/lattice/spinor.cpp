#include "lattice/spinor.h"

#include "lattice/reorder.h"

namespace trefoil {
namespace {

TiledField tiled(const Spinor& field) {
  return {reinterpret_cast<Chunk<double>*>(field.view().tiles.data), 12, field.items(), false};
}

}  // namespace

std::size_t Spinor::bytes(std::size_t items, Precision precision) {
  return padded_to_tiles(items) *
         with_precision(precision, []<Precision P>() { return SpinorView<P>::site_bytes; });
}

Spinor::Spinor(const Lattice& lattice, int flavours, Precision precision)
    : lattice_(&lattice), flavours_(flavours), precision_(precision), buffer_(bytes(items(), precision)) {}

Spinor Spinor::clone() const {
  Spinor copy = like();
  copy.copy_from(*this);
  return copy;
}

void Spinor::upload(std::span<const std::complex<double>> values) {
  upload_sites(*lattice_, tiled(*this), reinterpret_cast<const double*>(values.data()));
}

void Spinor::download(std::span<std::complex<double>> values) const {
  download_sites(*lattice_, tiled(*this), reinterpret_cast<double*>(values.data()));
}

}  // namespace trefoil
