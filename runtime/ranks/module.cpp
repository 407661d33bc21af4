// What each program and shared library that is linked with --mpi has of its own.
#include <dlfcn.h>
#include <mpi.h>
#include <sys/uio.h>

#include <cerrno>
#include <cstdio>
#include <span>
#include <sstream>

#include "quartet/extent.h"
#include "runtime/ranks/faults.h"
#include "runtime/ranks/lifetime.h"
#include "runtime/support/fatal.h"

extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

namespace quartet::detail {

// Defined by <quartet/ranks.h>, where is_root() is used.
[[gnu::weak]] extern int own_rank, root_rank;

// The link flags of --mpi name it.
extern "C" [[gnu::constructor(101), gnu::visibility("hidden")]] void quartet_start_ranks() {
  const int rank = ranks::join_job(static_cast<void*>(&__dso_handle), &root_rank != nullptr);
  if (&own_rank != nullptr) own_rank = rank;
}

namespace {

// The translator refuses the calls that it sees, but it reads only sources with directives.
void refuse_second_start(const char* function, void* caller) {
  int has_started = 0;
  MPI_Initialized(&has_started);
  Dl_info module;
  if (has_started == 0 || dladdr(caller, &module) == 0) return;
  std::ostringstream place;
  place << module.dli_fname << "+0x" << std::hex << address_of(caller) - 1 - address_of(module.dli_fbase);
  fatal(
      place.str() + " calls " + function +
      ", but under --mpi the runtime starts MPI: drop --mpi, which a program with its own MPI does not need");
}

// A touch before the call keeps a stream's lock free, and a datagram from being dropped.
template <class Call>
auto after_touch(const void* buffer, std::size_t bytes, const Call& call) {
  if (buffer != nullptr && bytes > 0) [[maybe_unused]]
    const char first = *static_cast<const volatile char*>(buffer);
  return call();
}

// Some programs write from an address to learn whether it is valid, so these are not touched.
template <class Call>
ssize_t retrying(std::span<const iovec> buffers, const Call& call) {
  const ssize_t written = call();
  if (written >= 0 || errno != EFAULT) return written;
  bool has_unsealed = false;
  for (const iovec& buffer : buffers) has_unsealed |= ranks::await_vector_at(buffer.iov_base);
  return has_unsealed ? call() : written;
}

template <class Call>
ssize_t retrying(const void* buffer, std::size_t bytes, const Call& call) {
  const iovec only = {const_cast<void*>(buffer), bytes};
  return retrying({&only, 1}, call);
}

}  // namespace

// A system call that is handed sealed pages fails instead of faulting. These stand before the C library's
// functions for all of the process, so they also serve other libraries, and the streams of any C++ library.
#define QUARTET_INTERPOSE(Result, name, parameters, arguments, guard, ...)                     \
  [[gnu::visibility("protected")]] Result own_##name parameters asm(#name);                    \
  Result own_##name parameters {                                                               \
    static const auto next = reinterpret_cast<decltype(&own_##name)>(dlsym(RTLD_NEXT, #name)); \
    return guard(__VA_ARGS__, [&] { return next arguments; });                                 \
  }

// clang-format off
QUARTET_INTERPOSE(size_t, fread, (void* to, size_t size, size_t count, FILE* file), (to, size, count, file), after_touch, to, size * count)
QUARTET_INTERPOSE(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* file), (from, size, count, file), after_touch, from, size * count)
QUARTET_INTERPOSE(ssize_t, read, (int file, void* to, size_t bytes), (file, to, bytes), after_touch, to, bytes)
QUARTET_INTERPOSE(ssize_t, pread, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), after_touch, to, bytes)
QUARTET_INTERPOSE(ssize_t, pread64, (int file, void* to, size_t bytes, off64_t at), (file, to, bytes, at), after_touch, to, bytes)
QUARTET_INTERPOSE(ssize_t, write, (int file, const void* from, size_t bytes), (file, from, bytes), retrying, from, bytes)
QUARTET_INTERPOSE(ssize_t, pwrite, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), retrying, from, bytes)
QUARTET_INTERPOSE(ssize_t, pwrite64, (int file, const void* from, size_t bytes, off64_t at), (file, from, bytes, at), retrying, from, bytes)
QUARTET_INTERPOSE(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count), retrying, std::span(parts, count))
// clang-format on

[[gnu::visibility("hidden")]] int own_init(int* count, char*** words) asm("MPI_Init");
int own_init(int* count, char*** words) {
  refuse_second_start("MPI_Init", __builtin_return_address(0));
  return PMPI_Init(count, words);
}

[[gnu::visibility("hidden")]] int own_init_thread(int* count, char*** words, int wanted,
                                                  int* given) asm("MPI_Init_thread");
int own_init_thread(int* count, char*** words, int wanted, int* given) {
  refuse_second_start("MPI_Init_thread", __builtin_return_address(0));
  return PMPI_Init_thread(count, words, wanted, given);
}

}  // namespace quartet::detail
