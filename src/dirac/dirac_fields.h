// What the stencils read, derived from the links: each piece is built on first use, once for each version.
#pragma once

#include <array>

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "dirac/parameters.h"
#include "lattice/gauge_field.h"

namespace trefoil {

class DiracFields {
 public:
  // `theta` are the boundary angles over pi. `links` must outlive this.
  DiracFields(const GaugeField& links, const std::array<double, 4>& theta);

  const GaugeField& gauge() const { return *links_; }
  const Lattice& lattice() const { return links_->lattice(); }
  // The boundary phase of one link in each direction.
  const std::array<Complex<double>, 4>& phases() const { return phases_; }

  // Collective. Builds what is out of date. The accessors call it; a recorded graph must come after it.
  void prepare(Precision precision) const;

  template <Precision P>
  HopLinks<P> links(Parity parity) const;

  // With rho on the odd sites.
  template <Precision P>
  SiteDiagonal<P> diagonal(const DiracParameters& parameters, Parity parity) const;

  static std::size_t bytes(std::size_t half_volume, Precision precision);

 private:
  struct Derived {
    std::uint64_t version = 0;
    std::array<Buffer, 2> links;
    std::array<Buffer, 2> clover;
  };

  const Derived& derived(Precision precision) const;
  template <Precision P>
  void build(Derived& target) const;

  const GaugeField* links_;
  std::array<Complex<double>, 4> phases_{};
  mutable std::array<Derived, 3> derived_;
};

}  // namespace trefoil
