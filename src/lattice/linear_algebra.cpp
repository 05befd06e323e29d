#include "lattice/linear_algebra.h"

#include "communication/sums.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

void combine(Spinor& out, std::complex<double> a, const Spinor& x, std::complex<double> b, const Spinor& y) {
  x.require(out.shape());
  y.require(out.shape());
  launch(Combine{out.write(), x.view(), y.view(), {a.real(), a.imag()}, {b.real(), b.imag()}}, out.items());
}

void assign(Spinor& out, const Spinor& in, double factor, int side) {
  const int items = std::min(out.items(), in.items());
  const int out_first = out.items() > items ? side * items : 0;
  const int in_first = in.items() > items ? side * items : 0;
  in.require(
      {out.parity(), out.flavours(), in.precision(), std::max(in.shape().sides, in_first / items + 1)});
  out.require(
      {in.parity(), in.flavours(), out.precision(), std::max(out.shape().sides, out_first / items + 1)});
  with_precision(out.precision(), [&]<Precision To>() {
    with_precision(in.precision(), [&]<Precision From>() {
      launch(Convert<To, From>{out.write<To>(), in.view<From>(), factor, factor, out_first, in_first}, items);
    });
  });
}

void multiply_by_gamma5(Spinor& x) {
  launch(Convert<Precision::full, Precision::full>{x.write(), x.view(), 1, -1}, x.items());
}

void swap_flavours(Spinor& x) {
  x.require({x.parity(), x.flavours()});
  if (x.flavours() == 2) launch(SwapFlavours{x.write(), x.flavour_stride()}, x.flavour_stride());
}

std::complex<double> dot(const Spinor& x, const Spinor& y) {
  y.require(x.shape());
  const auto [re, im] = sum(Dot{x.view(), y.view()}, x.items());
  return {re, im};
}

double peak_norm2(const Spinor& x) {
  const Maximum maximum;
  launch(PeakNorm{x.view(), maximum.address()}, x.items());
  return maximum.collect();
}

}  // namespace trefoil
