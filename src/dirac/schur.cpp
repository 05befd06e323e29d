#include "dirac/schur.h"

#include <stdexcept>

#include "communication/ordering.h"
#include "dirac/dirac_fields.h"
#include "dirac/face_exchange.h"
#include "dirac/schur_kernels.h"

namespace trefoil {
namespace {

// The traffic of one time slice of a slab. Two of them lie between the uses of a spinor, in a cache of 40 MB.
constexpr double slab_bytes = 12e6;

struct SiteBox {
  StencilSites sites;
  int count;
};

// All sites of the rank, or only those whose neighbours are all on it.
SiteBox box_of(const Lattice& lattice, Parity parity, double site_bytes, bool interior_only) {
  Extents first{};
  Extents size = lattice.partition().local();
  for (int mu = 0; mu < 4; ++mu) {
    first[mu] = lattice.has_halo(mu) && interior_only ? 1 : 0;
    size[mu] -= 2 * first[mu];
  }
  int depth = size[2];
  while (depth > 2 && (size[2] % depth != 0 || site_bytes * size[0] / 2 * size[1] * depth > slab_bytes))
    --depth;
  return {{lattice.geometry(), parity, as_site(first), size[0] / 2, size[1], depth, size[3], depth, nullptr},
          static_cast<int>(volume(size) / 2)};
}

// Launches Kernel{hopping, members...} on the sites of `parity`: the interior while the halos of `in` travel.
template <template <Precision, int, bool> class Kernel, Precision P, int Flavours, class... Members>
void launch_stencil(const DiracFields& fields, Parity parity, const Spinor& in, double factor,
                    std::int64_t* sums, const Members&... members) {
  const Lattice& lattice = fields.lattice();
  const FaceExchange<P> faces(in);
  const bool is_split = lattice.has_halos() && !faces.is_quick();
  const SiteBox box = box_of(lattice, parity, stencil_bytes<P>(3 * Flavours), is_split);
  Hopping<P> hopping{box.sites, fields.links<P>(parity), faces.neighbours(),
                     static_cast<RealOf<P>>(factor * HopLinks<P>::unit)};
  if (!lattice.has_halos()) return launch(Kernel<P, Flavours, false>{hopping, members...}, box.count, sums);
  const auto launch_on = [&](const int* boundary, int count) {
    hopping.sites.boundary = boundary;
    launch(Kernel<P, Flavours, true>{hopping, members...}, count, sums);
  };
  if (!is_split) {
    faces.exchange();
    return launch_on(nullptr, box.count);
  }
  faces.send();
  overlap([&] { launch_on(nullptr, box.count); },
          [&] {
            faces.receive();
            launch_on(lattice.boundary_sites(parity), lattice.boundary_count());
          });
}

void require_support(bool supported, const char* option) {
  if (!supported) throw std::logic_error(std::string("the stencils do not support ") + option);
}

// Two sides run as a doublet, whose flavours see the same operator if it has no masses.
template <class F>
void with_shape_of(const Spinor& x, const DiracParameters& quark, const F& f) {
  x.require({Parity::odd, quark.flavours, x.precision(), x.shape().sides});
  require_support(x.layers() == quark.flavours || (x.layers() == 2 && quark.twist == 0 && quark.rho == 0),
                  "several sides, but for two without masses");
  require_support(quark.flavours == 2 || quark.splitting == 0, "a splitting for one flavour");
  with_precision(x.precision(), [&]<Precision P>() {
    if (x.layers() == 1) {
      f.template operator()<P, 1>();
    } else {
      f.template operator()<P, 2>();
    }
  });
}

template <Precision P>
SpinorView<P> optional_view(const Spinor* field, const Spinor& like) {
  if (field != nullptr) field->require(like.shape());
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
  even.require(x.shape(Parity::even));
  require_support(source == nullptr || x.precision() == Precision::full, "a source, but in double precision");
  with_shape_of(x, parameters_, [&]<Precision P, int Flavours>() {
    launch_stencil<SchurEven, P, Flavours>(*fields_, Parity::even, x, parameters_.kappa, nullptr,
                                           fields_->diagonal<P>(parameters_, Parity::even), even.write<P>(),
                                           optional_view<P>(source, even), halted);
  });
}

void SchurOperator::apply_odd(Spinor& out, const Spinor& x, const Spinor& even,
                              const OddFusion& fusion) const {
  even.require(x.shape(Parity::even));
  out.require(x.shape());
  require_support(!fusion.divided || (x.layers() == 1 && fusion.x_norm_weight == 0),
                  "division by A_o for a doublet, or with |x|^2");
  require_support(!fusion.rho_of_sides || x.shape().sides == 2, "a rho for each side, but for two sides");
  with_shape_of(x, parameters_, [&]<Precision P, int Flavours>() {
    SiteDiagonal<P> diagonal = fields_->diagonal<P>(parameters_, Parity::odd);
    if (const auto& rho = fusion.rho_of_sides)
      diagonal.twists = {static_cast<RealOf<P>>((*rho)[0]), static_cast<RealOf<P>>((*rho)[1])};
    const auto launch_as = [&]<template <Precision, int, bool> class Kernel>() {
      launch_stencil<Kernel, P, Flavours>(
          *fields_, Parity::odd, even, -parameters_.kappa, fusion.sums, diagonal, out.write<P>(), x.view<P>(),
          optional_view<P>(fusion.y, x), optional_view<P>(fusion.z, x), fusion.weights, fusion.device_weights,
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
  Spinor even = x.like(Parity::even);
  apply(out, x, even);
  return out;
}

}  // namespace trefoil
