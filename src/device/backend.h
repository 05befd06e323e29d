// Where the kernels run.
#pragma once

#include <cstddef>
#include <string>

namespace trefoil {

// Runs the kernels on this GPU from now on, before any field exists. Until then they run on the CPU.
void use_gpu(int ordinal);
// Every other thread calls this before it calls MPI or CUDA. CUDA keeps a device for each thread, and MPI may
// finish any thread's copy to the GPU inside a call of this one.
void use_backend_on_this_thread();
// So many processes share the host's memory.
void share_host(std::size_t processes);

bool on_gpu();

// "cuda: NVIDIA H200" or "cpu: 16 threads".
std::string backend_description();

// Memory that this rank's fields can still take.
std::size_t free_memory();

// Waits for all launched work.
void synchronise();

}  // namespace trefoil
