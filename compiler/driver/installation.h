// Where Quartet's own files are. The build tree and an installed tree have one layout, found from the
// running executable.
#pragma once

#include <string>

#include "compiler/driver/arguments.h"

namespace quartet::driver {

std::string library_folder();

// Of quartet-cc or quartet-c++.
std::string compiler_path(Language language);

// For every source, translated or not: OpenMP, _QUARTET and the public headers.
Words compile_flags();

// For the end of a link. Only what the program uses is linked. The runtime is shared, unless the
// program is to be self-contained or static.
Words link_flags(const Words& user_flags, bool is_self_contained);

// What a C compiler needs after those.
Words cxx_link_flags();

// What --mpi adds before those.
bool has_mpi();
Words mpi_link_flags();

// The clang++ of the libraries that we run on. Its builtin headers and omp.h are found from this path.
std::string clang_path();

std::string version();

}  // namespace quartet::driver
