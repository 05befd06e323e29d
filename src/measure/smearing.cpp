#include "measure/smearing.h"

#include <utility>

#include "measure/smearing_kernels.h"
#include "profile/profile.h"

namespace trefoil {

GaugeField ape_smeared(const GaugeField& links, double alpha, int steps) {
  const profile::Scope scope("APE smearing");
  GaugeField present(links.lattice());
  GaugeField next(links.lattice());
  present.copy_from(links);
  for (int step = 0; step < steps; ++step) {
    launch(ApeStep{present.read(), next.write(), alpha}, link_items(links.lattice()));
    std::swap(present, next);
  }
  return present;
}

Smearer::Smearer(const DiracFields& fields, const Smearing& smearing)
    : smearing_(smearing),
      phases_(fields.phases()),
      links_(ape_smeared(fields.gauge(), smearing.alpha, smearing.ape_steps)) {}

void Smearer::apply(FullSpinor& field) const {
  const profile::Scope scope("Gaussian smearing");
  const Lattice& lattice = links_.lattice();
  const std::size_t bytes = ExtendedQuarks::bytes(lattice.geometry().extended_volume());
  const std::array buffers{Buffer(bytes), Buffer(bytes)};
  ExtendedQuarks present{buffers[0].data<Chunk<double>>()};
  ExtendedQuarks next{buffers[1].data<Chunk<double>>()};
  const LinkView links = links_.read();
  for (int flavour = 0; flavour < field.odd.flavours(); ++flavour) {
    const auto copy = [&](bool extending) {
      launch(CopyExtended{lattice.geometry(), present, field.even.write(), field.odd.write(),
                          flavour * field.odd.flavour_stride(), extending},
             lattice.volume());
    };
    copy(true);
    for (int step = 0; step < smearing_.gaussian_steps; ++step) {
      lattice.exchange_deep_halos(present.data, ExtendedQuarks::chunks);
      launch(GaussianStep{links, phases_, present, next, smearing_.g}, lattice.volume());
      std::swap(present, next);
    }
    copy(false);
  }
}

}  // namespace trefoil
