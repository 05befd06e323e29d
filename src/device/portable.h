// What kernel code needs in order to compile for both back ends.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define TREFOIL_INLINE __host__ __device__ __forceinline__
#else
#define TREFOIL_INLINE __attribute__((always_inline)) inline
#endif

// Large site functions: inlined on the GPU, compiled once on the CPU.
#ifdef __CUDACC__
#define TREFOIL_SHARED __host__ __device__ __forceinline__
#define TREFOIL_FLATTEN
#else
#define TREFOIL_SHARED __attribute__((noinline, flatten)) inline
#define TREFOIL_FLATTEN __attribute__((flatten))
#endif

#if defined(__CUDA_ARCH__)
#define TREFOIL_UNROLL _Pragma("unroll")
#define TREFOIL_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TREFOIL_UNROLL
#define TREFOIL_NO_UNROLL
#else
#define TREFOIL_UNROLL _Pragma("GCC unroll 64")
#define TREFOIL_NO_UNROLL _Pragma("GCC unroll 1")
#endif

// For a loop that indexes registers on a GPU, and would only make long code on a CPU.
#ifdef __CUDA_ARCH__
#define TREFOIL_UNROLL_ON_GPU TREFOIL_UNROLL
#else
#define TREFOIL_UNROLL_ON_GPU TREFOIL_NO_UNROLL
#endif

namespace trefoil {

#ifdef __CUDA_ARCH__
constexpr bool in_gpu_code = true;
#else
constexpr bool in_gpu_code = false;
#endif

// a b + c. The compilers contract nothing by themselves.
template <class Real>
TREFOIL_INLINE Real mad(Real a, Real b, Real c) {
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA) || defined(__FMA__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

// 1/x to about the last bit, for normal numbers. A GPU's exact division branches, which splits a kernel.
TREFOIL_INLINE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / x;
#endif
}

TREFOIL_INLINE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double result;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
  const double error = fma(-x, result, 1.0);
  result = fma(result, fma(error, error, error), result);
  return fma(result, fma(-x, result, 1.0), result);
#else
  return 1 / x;
#endif
}

TREFOIL_INLINE float larger(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return b > a ? b : a;
#endif
}

// Calls f(std::integral_constant<int, i>) for i = 0 .. N - 1.
template <int N, int First = 0, class F>
TREFOIL_INLINE void for_each_constant(const F& f) {
  if constexpr (First < N) {
    f(std::integral_constant<int, First>{});
    for_each_constant<N, First + 1>(f);
  }
}

template <class To, class From>
TREFOIL_INLINE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// offset + high_weight * (the high half of one word) + low_weight * (the low half of another). The halves are
// signed, and the weights fit a byte. It takes a GPU two instructions.
TREFOIL_INLINE std::int32_t add_halves(std::int32_t high, int high_weight, std::int32_t low, int low_weight,
                                       std::int32_t offset) {
#ifdef __CUDA_ARCH__
  return __dp2a_lo(static_cast<int>(__byte_perm(low, high, 0x7610)),
                   (high_weight & 0xff) << 8 | (low_weight & 0xff), offset);
#else
  return offset + high_weight * (high >> 16) + low_weight * static_cast<std::int16_t>(low);
#endif
}

// The unit of one memory access.
template <class T>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

// For data that a kernel reads once: it leaves the caches first.
template <class T>
TREFOIL_INLINE Chunk<T> load_once(const Chunk<T>* address) {
#ifdef __CUDA_ARCH__
  return bits_as<Chunk<T>>(__ldcs(reinterpret_cast<const int4*>(address)));
#else
  return *address;
#endif
}

enum class Reading { cached, once };

// A GPU copies the chunk, in one access. A CPU does best to read each number where it lies.
template <Reading How, class T>
TREFOIL_INLINE decltype(auto) load_chunk(const Chunk<T>* address) {
#ifdef __CUDACC__
  return How == Reading::once ? load_once(address) : Chunk<T>(*address);
#else
  return *address;
#endif
}

// Has a GPU fetch the 128 bytes at `address` into its L2 cache.
TREFOIL_INLINE void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// An atomic maximum. Non-negative doubles are ordered as their bits are.
TREFOIL_INLINE void raise_to(double* maximum, double value) {
  auto* target = reinterpret_cast<unsigned long long*>(maximum);
  const auto bits = bits_as<unsigned long long>(value);
#ifdef __CUDA_ARCH__
  if (bits > *target) atomicMax(target, bits);
#else
  auto seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (bits > seen &&
         !__atomic_compare_exchange_n(target, &seen, bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

// Division of numbers below 2^31 by a fixed one, as a product and a shift.
class Divisor {
 public:
  constexpr Divisor(int value = 1) : value_(value) {  // NOLINT(google-explicit-constructor)
    while ((std::int64_t{1} << (shift_ - 31)) < value) ++shift_;
    factor_ = value > 0 ? static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value - 1) / value) : 0;
  }

  // Returns the remainder and leaves the quotient in `number`.
  TREFOIL_INLINE int split(int& number) const {
    const int whole = number;
    number = static_cast<int>((std::uint64_t{factor_} * static_cast<std::uint32_t>(whole)) >> shift_);
    return whole - number * value_;
  }

 private:
  int value_;
  int shift_ = 31;
  std::uint32_t factor_ = 0;
};

}  // namespace trefoil
