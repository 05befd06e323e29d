#include "dirac/dirac_fields.h"

#include <complex>
#include <numbers>

#include "dirac/dirac_fields_kernels.h"

namespace trefoil {
namespace {

template <class Storage>
Storage tiles_of(const Buffer& buffer) {
  return {buffer.data<std::remove_pointer_t<decltype(Storage::data)>>()};
}

template <class Storage>
std::array<Storage, 2> tiles_of(const std::array<Buffer, 2>& buffers) {
  return {tiles_of<Storage>(buffers[0]), tiles_of<Storage>(buffers[1])};
}

template <Precision P>
void round_tiles(const Buffer& out, const Buffer& in, float scale) {
  using Kernel = RoundTiles<P>;
  launch(Kernel{tiles_of<decltype(Kernel::out)>(out), tiles_of<decltype(Kernel::in)>(in), 1 / scale},
         static_cast<int>(in.size() / decltype(Kernel::in)::site_bytes));
}

// The eigenvalue d of the mass matrix, exactly real or imaginary, whose shear lies in the unit disc.
std::complex<double> eigenvalue_of(double twist, double splitting) {
  if (splitting == 0) return {0, twist};
  const auto root = std::sqrt(std::complex<double>((splitting - twist) * (splitting + twist)));
  return twist < 0 ? -root : root;
}

}  // namespace

DiracFields::DiracFields(const GaugeField& links, const std::array<double, 4>& theta) : links_(&links) {
  for (int mu = 0; mu < 4; ++mu) {
    const double angle = std::numbers::pi * theta[mu] / lattice().partition().global[mu];
    phases_[mu] = {std::cos(angle), std::sin(angle)};
  }
}

std::size_t DiracFields::bytes(std::size_t half_volume, Precision precision) {
  return with_precision(precision, [&]<Precision P>() {
    return 2 * (HopLinks<P>::Storage::bytes(half_volume) + CloverView<P>::Storage::bytes(half_volume));
  });
}

template <Precision P>
void DiracFields::build(Derived& target) const {
  using Links = typename HopLinks<P>::Storage;
  using Clover = typename CloverView<P>::Storage;
  for (int parity = 0; parity < 2 && target.version == 0; ++parity) {
    target.links[parity] = Buffer(Links::bytes(lattice().half_volume()));
    target.clover[parity] = Buffer(Clover::bytes(lattice().half_volume()));
    target.links[parity].clear();  // the padding is rounded too
    target.clover[parity].clear();
  }
  if constexpr (P == Precision::full) {
    const LinkView view = links_->read();
    launch(BuildHopLinks{view, phases_, tiles_of<Links>(target.links)}, link_items(lattice()));
    launch(BuildClover{view, tiles_of<Clover>(target.clover)}, link_items(lattice()));
  } else {
    const Derived& full = derived(Precision::full);
    for (int parity = 0; parity < 2; ++parity) {
      round_tiles<P>(target.links[parity], full.links[parity], 1);
      round_tiles<P>(target.clover[parity], full.clover[parity], clover_bound);
    }
  }
  target.version = links_->version();
}

const DiracFields::Derived& DiracFields::derived(Precision precision) const {
  Derived& fields = derived_.at(static_cast<std::size_t>(precision));
  if (fields.version != links_->version())
    with_precision(precision, [&]<Precision P>() { build<P>(fields); });
  return fields;
}

void DiracFields::prepare(Precision precision) const { derived(precision); }

template <Precision P>
HopLinks<P> DiracFields::links(Parity parity) const {
  HopLinks<P> view{tiles_of<typename HopLinks<P>::Storage>(derived(P).links[static_cast<int>(parity)]), {}};
  for (int mu = 0; mu < 4; ++mu) {
    view.cubed_phases[mu] =
        complex_cast<RealOf<P>>(HopLinks<P>::unit * low_unit<P> * (phases_[mu] * phases_[mu] * phases_[mu]));
  }
  return view;
}

template <Precision P>
SiteDiagonal<P> DiracFields::diagonal(const DiracParameters& parameters, Parity parity) const {
  using Real = RealOf<P>;
  const double twist = parameters.twist + (parity == Parity::odd ? parameters.rho : 0);
  const auto d = eigenvalue_of(twist, parameters.splitting);
  const auto shear =
      parameters.splitting == 0 ? 0 : -parameters.splitting / (std::complex<double>(0, twist) + d);
  return {{tiles_of<typename CloverView<P>::Storage>(derived(P).clover[static_cast<int>(parity)])},
          static_cast<Real>(parameters.kappa * parameters.csw * CloverView<P>::unit),
          {static_cast<Real>(twist), static_cast<Real>(-twist)},
          static_cast<Real>(parameters.splitting),
          complex_cast<Real>(Complex<double>{d.real(), d.imag()}),
          complex_cast<Real>(Complex<double>{shear.real(), shear.imag()})};
}

template HopLinks<Precision::full> DiracFields::links(Parity) const;
template HopLinks<Precision::single> DiracFields::links(Parity) const;
template HopLinks<Precision::half> DiracFields::links(Parity) const;
template SiteDiagonal<Precision::full> DiracFields::diagonal(const DiracParameters&, Parity) const;
template SiteDiagonal<Precision::single> DiracFields::diagonal(const DiracParameters&, Parity) const;
template SiteDiagonal<Precision::half> DiracFields::diagonal(const DiracParameters&, Parity) const;

}  // namespace trefoil
