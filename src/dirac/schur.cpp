#include "dirac/schur.h"

#include "communication/ordering.h"
#include "dirac/dirac_fields.h"
#include "dirac/face_exchange.h"
#include "dirac/schur_kernels.h"

namespace trefoil {
namespace {

// The traffic of one time slice of a slab. Two of them lie between the uses of a spinor, in a cache of 40 MB.
constexpr double slab_bytes = 12e6;

struct Interior {
  StencilSites sites;
  int count;
};

Interior interior_of(const Lattice& lattice, Parity parity, double site_bytes) {
  Extents first{};
  Extents size = lattice.partition().local();
  for (int mu = 0; mu < 4; ++mu) {
    first[mu] = lattice.has_halo(mu) ? 1 : 0;
    size[mu] -= 2 * first[mu];
  }
  int depth = size[2];
  while (depth > 2 && (size[2] % depth != 0 || site_bytes * size[0] / 2 * size[1] * depth > slab_bytes))
    --depth;
  return {{lattice.geometry(), parity, as_site(first), size[0] / 2, size[1], depth, size[3], depth,
           lattice.boundary_sites(parity)},
          static_cast<int>(volume(size) / 2)};
}

// Launches Kernel{hopping, members...} on the sites of `parity`: the interior while the halos of `in` travel.
template <template <Precision, int, bool> class Kernel, Precision P, int Flavours, class... Members>
void launch_stencil(const DiracFields& fields, Parity parity, const Spinor& in, double factor,
                    std::int64_t* sums, const Members&... members) {
  const Lattice& lattice = fields.lattice();
  const Interior interior = interior_of(lattice, parity, stencil_bytes<P>(3 * Flavours));
  const HopLinks<P> links = fields.links<P>(parity);
  const FaceExchange<P> faces(in, other(parity));
  const Hopping<P> hopping{interior.sites, links, faces.neighbours(),
                           static_cast<RealOf<P>>(factor * HopLinks<P>::unit)};
  const auto launch_interior = [&] {
    launch(Kernel<P, Flavours, false>{hopping, members...}, interior.count, sums);
  };
  if (!lattice.has_halos()) return launch_interior();
  overlap([&] { faces.send(); }, launch_interior,
          [&] {
            faces.receive();
            launch(Kernel<P, Flavours, true>{hopping, members...}, lattice.boundary_count(), sums);
          });
}

template <class F>
void with_shape_of(const Spinor& x, const F& f) {
  with_precision(x.precision(), [&]<Precision P>() {
    if (x.flavours() == 1) {
      f.template operator()<P, 1>();
    } else {
      f.template operator()<P, 2>();
    }
  });
}

template <Precision P>
SpinorView<P> optional_view(const Spinor* field) {
  return field != nullptr ? field->view<P>() : SpinorView<P>{};
}

}  // namespace

SchurOperator SchurOperator::adjoint() const {
  DiracParameters reversed = parameters_;
  reversed.twist = -reversed.twist;
  reversed.rho = -reversed.rho;
  return {*fields_, reversed};
}

void SchurOperator::prepare(Precision precision) const { fields_->prepare(precision); }

void SchurOperator::apply_even(Spinor& even, const Spinor& x, const Spinor* source, const int* halted) const {
  with_shape_of(x, [&]<Precision P, int Flavours>() {
    launch_stencil<SchurEven, P, Flavours>(*fields_, Parity::even, x, parameters_.kappa, nullptr,
                                           fields_->diagonal<P>(parameters_, Parity::even), even.view<P>(),
                                           optional_view<P>(source), halted);
  });
}

void SchurOperator::apply_odd(Spinor& out, const Spinor& x, const Spinor& even,
                              const OddFusion& fusion) const {
  with_shape_of(x, [&]<Precision P, int Flavours>() {
    const auto launch_as = [&]<template <Precision, int, bool> class Kernel>() {
      launch_stencil<Kernel, P, Flavours>(*fields_, Parity::odd, even, -parameters_.kappa, fusion.sums,
                                          fields_->diagonal<P>(parameters_, Parity::odd), out.view<P>(),
                                          x.view<P>(), optional_view<P>(fusion.y), optional_view<P>(fusion.z),
                                          fusion.weights, fusion.device_weights,
                                          static_cast<RealOf<P>>(fusion.x_norm_weight), fusion.halted);
    };
    if constexpr (Flavours == 1) {
      if (fusion.divided) return launch_as.template operator()<SchurOddDivided>();
    }
    launch_as.template operator()<SchurOdd>();
  });
}

void SchurOperator::apply(Spinor& out, const Spinor& x, Spinor& even, const OddFusion& fusion) const {
  apply_even(even, x, nullptr, fusion.halted);
  apply_odd(out, x, even, fusion);
}

Spinor SchurOperator::operator()(const Spinor& x) const {
  Spinor out = x.like();
  Spinor even = x.like();
  apply(out, x, even);
  return out;
}

}  // namespace trefoil
