// For *.kernels.cpp files: makes a kernel, or a scalar step, available on the back end being compiled.
#pragma once

#ifdef __CUDACC__
#include "device/launch_cuda.h"
#define TREFOIL_KERNEL(...) template void detail::run_on_gpu(const __VA_ARGS__&, int, std::int64_t*, int)
#define TREFOIL_STEP(...) template void detail::finish_on_gpu(const __VA_ARGS__&, std::int64_t*, int)
#else
#include "device/launch_cpu.h"
#define TREFOIL_KERNEL(...) template void detail::run_on_cpu(const __VA_ARGS__&, int, std::int64_t*)
#define TREFOIL_STEP(...) static_assert(__VA_ARGS__::sums > 0)
#endif
