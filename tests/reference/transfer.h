// Between the reference's whole-lattice fields and this rank's block of the program's.
#pragma once

#include "lattice/gauge_field.h"
#include "lattice/spinor.h"
#include "reference/fields.h"

namespace trefoil::reference {

// `size` divided among the ranks of the test, if it runs under an MPI launcher.
Partition partition_for_ranks(const Extents& size);

GaugeField to_device(const Lattice& lattice, const Links& links);
MomentumField to_device(const Lattice& lattice, const Algebra& field);
Spinor to_device(const Lattice& lattice, const Quarks& field, Parity parity);

// Collective: each rank gets the whole field. Quarks are zero on the other parity.
Links to_host(const GaugeField& links);
Algebra to_host(const MomentumField& field);
Quarks to_host(const Spinor& field, Parity parity);

}  // namespace trefoil::reference
