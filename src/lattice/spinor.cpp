#include "lattice/spinor.h"

#include <fmt/core.h>

#include <stdexcept>

namespace trefoil {
namespace {

std::string describe(const SpinorShape& shape) {
  return fmt::format("{} sites, {} flavours, {} sides, {} precision",
                     shape.parity == Parity::even ? "even" : "odd", shape.flavours, shape.sides,
                     name(shape.precision));
}

}  // namespace

std::size_t Spinor::bytes(std::size_t items, Precision precision) {
  return padded_to_tiles(items) *
         with_precision(precision, []<Precision P>() { return SpinorView<P>::site_bytes; });
}

Spinor::Spinor(const Lattice& lattice, const SpinorShape& shape)
    : lattice_(&lattice), shape_(shape), buffer_(bytes(items(), shape.precision)) {}

void Spinor::require(const SpinorShape& expected) const {
  if (shape_ != expected)
    throw std::logic_error(fmt::format("a field has {}, but needs {}", describe(shape_), describe(expected)));
}

void Spinor::copy_from(const Spinor& source) {
  source.require(shape_);
  buffer_.copy_from(source.buffer_);
}

Spinor Spinor::clone() const {
  Spinor copy = like();
  copy.copy_from(*this);
  return copy;
}

}  // namespace trefoil
