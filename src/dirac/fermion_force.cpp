#include "dirac/fermion_force.h"

#include "communication/sums.h"
#include "dirac/dirac_fields.h"
#include "dirac/face_exchange.h"
#include "dirac/fermion_force_kernels.h"

namespace trefoil {
namespace {

InsertionView insertion_view(const Lattice& lattice, const Buffer& buffer) {
  return {lattice.geometry(), {buffer.data<Chunk<double>>()}};
}

}  // namespace

std::size_t FermionForce::bytes(std::size_t sites_with_halos) {
  return InsertionView::Storage::bytes(sites_with_halos);
}

const Buffer& FermionForce::insertions() {
  if (insertions_.size() == 0) {
    insertions_ = Buffer(bytes(momenta_->lattice().geometry().extended_volume()));
    insertions_.clear();
  }
  return insertions_;
}

void FermionForce::add_bilinear(const SchurOperator& q, const Spinor& x, const Spinor& y, double weight) {
  Spinor l_even = x.like(Parity::even);
  q.adjoint().apply_even(l_even, x);
  add_extended(q, x, l_even, y, weight);
}

void FermionForce::add_square(const SchurOperator& q, const Spinor& x, double weight) {
  Spinor l_even = x.like(Parity::even);
  Spinor y = x.like();
  q.adjoint().apply(y, x, l_even);
  add_extended(q, x, l_even, y, weight);
}

void FermionForce::add_extended(const SchurOperator& q, const Spinor& x, const Spinor& l_even,
                                const Spinor& y, double weight) {
  const Lattice& lattice = x.lattice();
  const DiracParameters& quark = q.parameters();
  for (const Spinor* field : {&x, &y}) field->require({.flavours = quark.flavours});
  Spinor r_even = y.like(Parity::even);
  q.apply_even(r_even, y);

  const auto add_hopping = [&](Parity parity, const Spinor& near, const Spinor& far) {
    const FaceExchange<Precision::full> faces(far);
    faces.exchange();
    launch(HoppingForce{lattice.geometry(), parity, x.flavours(), q.fields().links<Precision::full>(parity),
                        faces.neighbours(), near.view(), momenta_->write(), -quark.kappa * weight},
           lattice.half_volume());
  };
  const auto add_parity = [&](Parity parity, const Spinor& r, const Spinor& l, const Spinor& r_far,
                              const Spinor& l_far) {
    add_hopping(parity, l, r_far);
    add_hopping(parity, r, l_far);
    if (quark.csw == 0) return;
    launch(InsertBilinear{insertion_view(lattice, insertions()), parity, x.flavours(), r.view(), l.view(),
                          quark.kappa * quark.csw * weight},
           lattice.half_volume());
  };
  add_parity(Parity::even, r_even, l_even, y, x);
  add_parity(Parity::odd, y, x, r_even, l_even);
}

void FermionForce::add_log_determinant(const SchurOperator& q, double weight) {
  const DiracParameters& quark = q.parameters();
  if (quark.csw == 0) return;
  const Lattice& lattice = momenta_->lattice();
  launch(InsertInverse{insertion_view(lattice, insertions()),
                       q.fields().diagonal<Precision::full>(quark, Parity::even),
                       quark.kappa * quark.csw * weight},
         lattice.half_volume());
}

void FermionForce::finish(const GaugeField& links) {
  if (insertions_.size() == 0) return;
  const Lattice& lattice = links.lattice();
  const InsertionView view = insertion_view(lattice, insertions_);
  lattice.exchange_deep_halos(view.tiles.data, InsertionView::Storage::chunks);
  launch(CloverLeafForce{links.read(), view, momenta_->write()}, link_items(lattice));
  insertions_ = Buffer();
}

double even_log_determinant(const SchurOperator& q) {
  const DiracFields& fields = q.fields();
  return sum(LogDeterminant{fields.diagonal<Precision::full>(q.parameters(), Parity::even)},
             fields.lattice().half_volume())[0];
}

}  // namespace trefoil
