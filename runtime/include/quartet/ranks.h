// For programs that may be built with --mpi: see docs/ranks.md.
#pragma once

#ifdef __cplusplus
namespace quartet {
namespace detail {

[[gnu::visibility("default")]] inline int own_rank = 0;
// It is linked only into a program that calls is_root(), which the runtime tells by that.
[[gnu::visibility("default")]] inline int root_rank = 0;

}  // namespace detail

// Every rank runs the code outside foralls. This is true on one of them, and always without --mpi, so it
// guards what must happen once, such as writing a file.
inline bool is_root() { return detail::own_rank == detail::root_rank; }

}  // namespace quartet
#else
// The same variables and function, for C.
extern int quartet_own_rank __asm__("_ZN7quartet6detail8own_rankE");
extern int quartet_root_rank __asm__("_ZN7quartet6detail9root_rankE");
__attribute__((weak, visibility("default"))) int quartet_own_rank = 0, quartet_root_rank = 0;

static inline int quartet_is_root(void) { return quartet_own_rank == quartet_root_rank; }
#endif
