// Starts MPI before the program's own static objects are made, and finishes it after they are gone.
#pragma once

namespace quartet::detail::ranks {

// Each *module*, a program or shared library that is linked with --mpi, calls this when it is loaded.
// `handle` is the one under which its static objects are registered. Returns the rank.
int join_job(void* handle, bool uses_is_root);

}  // namespace quartet::detail::ranks
