#include "reference/transfer.h"

#include <cstring>
#include <optional>

#include "base/errors.h"
#include "communication/ranks.h"
#include "lattice/reorder.h"

namespace trefoil::reference {
namespace {

// For each number of a rank's block, its place in a whole field of `width` numbers a site.
std::vector<std::size_t> places(const Partition& partition, int width, int flavours = 1,
                                std::optional<Parity> parity = {}) {
  const Geometry geometry = make_geometry(partition);
  std::vector<std::size_t> result;
  for (int flavour = 0; flavour < flavours; ++flavour) {
    for (int index = 0; index < geometry.volume(); ++index) {
      const Site s = geometry.site(index);
      if (parity && s.parity() != *parity) continue;
      const std::size_t site = flavour * volume(partition.global) + geometry.global_index(s);
      for (int k = 0; k < width; ++k) result.push_back(site * width + k);
    }
  }
  return result;
}

template <class T>
std::vector<T> pick(const std::vector<T>& whole, const std::vector<std::size_t>& wanted) {
  std::vector<T> block;
  block.reserve(wanted.size());
  for (const std::size_t place : wanted) block.push_back(whole.at(place));
  return block;
}

// [flavour][half index][spin][colour]
TiledField tiled(const Spinor& field) {
  return {reinterpret_cast<Chunk<double>*>(writable(field.view().tiles).data), 12, field.items(), false};
}

// [t][z][y][x][mu][a]
TiledField tiled(const MomentumField& field) {
  return {writable(field.view().tiles).data, MomentumView::Storage::chunks, field.lattice().volume(), false};
}

template <class T, class Field>
std::vector<T> gather(const Field& field, int width, int flavours = 1, std::optional<Parity> parity = {}) {
  Partition partition = field.lattice().partition();
  std::vector<T> block(places(partition, width, flavours, parity).size());
  if constexpr (std::is_same_v<Field, GaugeField>) {
    field.download(block);
  } else {
    download_sites(field.lattice(), tiled(field), reinterpret_cast<double*>(block.data()));
  }
  const auto bytes = ranks::all_gather_bytes(std::as_bytes(std::span(block)));
  std::vector<T> whole(volume(partition.global) * width * flavours);
  const std::byte* next = bytes.data();
  for (partition.rank = 0; partition.rank < volume(partition.grid); ++partition.rank) {
    for (const std::size_t place : places(partition, width, flavours, parity)) {
      std::memcpy(static_cast<void*>(&whole[place]), next, sizeof(T));
      next += sizeof(T);
    }
  }
  return whole;
}

}  // namespace

Partition partition_for_ranks(const Extents& size) {
  Partition partition{size, {1, 1, 1, 1}, ranks::rank()};
  for (int mu = 3; mu >= 0; --mu) {
    if (volume(partition.grid) < ranks::count() && size[mu] % 4 == 0) partition.grid[mu] = 2;
  }
  if (volume(partition.grid) != ranks::count()) throw InputError("this test cannot use that many ranks");
  return partition;
}

GaugeField to_device(const Lattice& lattice, const Links& links) {
  std::vector<double> numbers;
  for (const Complex z : entries(links)) numbers.insert(numbers.end(), {z.real(), z.imag()});
  GaugeField field(lattice);
  field.upload(pick(numbers, places(lattice.partition(), 72)));
  return field;
}

MomentumField to_device(const Lattice& lattice, const Algebra& field) {
  MomentumField momenta(lattice);
  upload_sites(lattice, tiled(momenta), pick(field, places(lattice.partition(), 32)).data());
  return momenta;
}

Spinor to_device(const Lattice& lattice, const Quarks& field, Parity parity) {
  Spinor spinor(lattice, {parity, static_cast<int>(field.size() / (12 * lattice.global_volume()))});
  const Quarks block = pick(field, places(lattice.partition(), 12, spinor.flavours(), parity));
  upload_sites(lattice, tiled(spinor), reinterpret_cast<const double*>(block.data()));
  return spinor;
}

Links to_host(const GaugeField& links) {
  const std::vector<double> numbers = gather<double>(links, 72);
  Links result{links.lattice().partition().global, std::vector<Matrix>(numbers.size() / 18, Matrix(3))};
  for (std::size_t k = 0; k < numbers.size() / 2; ++k) {
    result.matrices[k / 9](static_cast<int>(k / 3 % 3), static_cast<int>(k % 3)) = {numbers[2 * k],
                                                                                    numbers[2 * k + 1]};
  }
  return result;
}

Algebra to_host(const MomentumField& field) { return gather<double>(field, 32); }

Quarks to_host(const Spinor& field, Parity parity) {
  return gather<Complex>(field, 12, field.flavours(), parity);
}

}  // namespace trefoil::reference
