// A system call that is handed sealed pages fails instead of faulting. The link flags of --mpi therefore send
// the calls that pass a program's own buffer to the system here first.
#include <sys/types.h>

#include <cstdio>
#include <iosfwd>

#include "runtime/ranks/storage.h"

namespace {

void unseal(const void* buffer) {
  if (const auto storage = quartet::detail::ranks::Storage::at(quartet::address_of(buffer)))
    storage->unseal();
}

}  // namespace

#define QUARTET_WRAP(Result, name, parameters, arguments) \
  extern "C" Result __real_##name parameters;             \
  extern "C" Result __wrap_##name parameters {            \
    unseal(buffer);                                       \
    return __real_##name arguments;                       \
  }

// clang-format off
QUARTET_WRAP(size_t, fread, (void* buffer, size_t size, size_t count, FILE* file), (buffer, size, count, file))
QUARTET_WRAP(size_t, fwrite, (const void* buffer, size_t size, size_t count, FILE* file), (buffer, size, count, file))
QUARTET_WRAP(ssize_t, read, (int file, void* buffer, size_t bytes), (file, buffer, bytes))
QUARTET_WRAP(ssize_t, write, (int file, const void* buffer, size_t bytes), (file, buffer, bytes))
QUARTET_WRAP(ssize_t, pread, (int file, void* buffer, size_t bytes, off_t at), (file, buffer, bytes, at))
QUARTET_WRAP(ssize_t, pwrite, (int file, const void* buffer, size_t bytes, off_t at), (file, buffer, bytes, at))
// What those two become under _FILE_OFFSET_BITS=64.
QUARTET_WRAP(ssize_t, pread64, (int file, void* buffer, size_t bytes, off64_t at), (file, buffer, bytes, at))
QUARTET_WRAP(ssize_t, pwrite64, (int file, const void* buffer, size_t bytes, off64_t at), (file, buffer, bytes, at))
// std::istream::read and std::ostream::write.
QUARTET_WRAP(std::istream*, _ZNSi4readEPcl, (std::istream* self, char* buffer, long bytes), (self, buffer, bytes))
QUARTET_WRAP(std::ostream*, _ZNSo5writeEPKcl, (std::ostream* self, const char* buffer, long bytes), (self, buffer, bytes))
// clang-format on
