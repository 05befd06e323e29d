#include "lattice/linear_algebra.h"

#include "communication/sums.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

void combine(Spinor& out, std::complex<double> a, const Spinor& x, std::complex<double> b, const Spinor& y) {
  launch(Combine{out.view(), x.view(), y.view(), {a.real(), a.imag()}, {b.real(), b.imag()}}, out.items());
}

void assign(Spinor& out, const Spinor& in, double factor) {
  const bool narrowing = in.precision() == Precision::full;
  with_precision(narrowing ? out.precision() : in.precision(), [&]<Precision P>() {
    if (narrowing) {
      launch(Convert<P, Precision::full>{out.view<P>(), in.view(), factor, factor}, out.items());
    } else {
      launch(Convert<Precision::full, P>{out.view(), in.view<P>(), factor, factor}, out.items());
    }
  });
}

void to_half(Spinor& half, const Spinor& single, int flavour) {
  launch(
      Repack<Precision::half, Precision::single>{
          half.view<Precision::half>(), single.view<Precision::single>(), flavour * single.items(), 0},
      single.items());
}

void to_single(Spinor& single, const Spinor& half, int flavour) {
  launch(
      Repack<Precision::single, Precision::half>{single.view<Precision::single>(),
                                                 half.view<Precision::half>(), 0, flavour * single.items()},
      single.items());
}

void multiply_by_gamma5(Spinor& x) {
  launch(Convert<Precision::full, Precision::full>{x.view(), x.view(), 1, -1}, x.items());
}

void swap_flavours(Spinor& x) {
  if (x.flavours() == 2) launch(SwapFlavours{x.view(), x.flavour_stride()}, x.flavour_stride());
}

std::complex<double> dot(const Spinor& x, const Spinor& y) {
  const auto [re, im] = sum(Dot{x.view(), y.view()}, x.items());
  return {re, im};
}

}  // namespace trefoil
