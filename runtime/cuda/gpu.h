// Runs the kernels that clang++ has put in a program on an NVIDIA GPU, through the CUDA driver alone. LLVM's
// own library would wait for each kernel to end, and cannot read what CUDA 13 compiles.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace quartet::cuda {

// These four are laid out by clang++.
struct Entry {
  const void* key;  // by which the host names a kernel
  const char* name;
  std::size_t bytes;
  std::int32_t flags, data;
};

struct Image {
  const char *begin, *end;  // a cubin
  const Entry *first_entry, *end_entry;
};

// The device code of one executable or shared library: an image for each architecture.
struct Binary {
  std::int32_t image_count;
  const Image* images;
  const Entry *first_entry, *end_entry;
};

// Only the start of it.
struct Arguments {
  std::uint32_t version, count;
  const std::uint64_t* words;
};

// A launch on this device is a forall's. Any other is of the program's own target regions.
inline constexpr int kOwnDevice = 1 << 30;

void add_binary(const Binary& binary);
void remove_binary(const Binary& binary);

// Only queues it. The driver's refusal() tells whether it could.
void launch(const void* key, int teams, int team_threads, const Arguments& arguments);

}  // namespace quartet::cuda
#pragma GCC visibility pop
