#include "lattice/linear_algebra.h"

#include "communication/sums.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

void combine(Spinor& out, std::complex<double> a, const Spinor& x, std::complex<double> b, const Spinor& y) {
  x.require(out.shape());
  y.require(out.shape());
  launch(Combine{out.write(), x.view(), y.view(), {a.real(), a.imag()}, {b.real(), b.imag()}}, out.items());
}

void assign(Spinor& out, const Spinor& in, double factor) {
  in.require(out.shape(in.precision()));
  const bool narrowing = in.precision() == Precision::full;
  with_precision(narrowing ? out.precision() : in.precision(), [&]<Precision P>() {
    if (narrowing) {
      launch(Convert<P, Precision::full>{out.write<P>(), in.view(), factor, factor}, out.items());
    } else {
      launch(Convert<Precision::full, P>{out.write(), in.view<P>(), factor, factor}, out.items());
    }
  });
}

namespace {

template <Precision To, Precision From>
void repack(Spinor& out, const Spinor& in, int side) {
  const Spinor& half = To == Precision::half ? out : in;
  const Spinor& single = To == Precision::half ? in : out;
  const int sides = single.shape().sides == 1 ? std::max(half.shape().sides, side + 1) : single.shape().sides;
  half.require({single.parity(), single.flavours(), Precision::half, sides});
  const int first = side * single.items();
  launch(
      Repack<To, From>{out.write<To>(), in.view<From>(), &half == &out ? first : 0, &half == &in ? first : 0},
      single.items());
}

}  // namespace

void to_half(Spinor& half, const Spinor& single, int side) {
  repack<Precision::half, Precision::single>(half, single, side);
}

void to_single(Spinor& single, const Spinor& half, int side) {
  repack<Precision::single, Precision::half>(single, half, side);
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

}  // namespace trefoil
