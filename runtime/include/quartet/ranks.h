// For programs that may be built with --mpi: see docs/ranks.md.
#pragma once

namespace quartet {
namespace detail {

inline int own_rank = 0;

}  // namespace detail

// Every rank runs the code outside foralls. This is true on one of them, and always without --mpi, so it
// guards what must happen once, such as writing a file.
inline bool is_root() { return detail::own_rank == 0; }

}  // namespace quartet
