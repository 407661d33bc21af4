// What generated code calls, under --mpi, once it has described a forall.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quartet/combine.h"
#include "quartet/description.h"

namespace quartet {
namespace detail {

extern const Executor kRanks;

// Whether the program calls quartet::is_root() anywhere.
bool root_may_differ();

template <class T>
void mix_into(std::uint64_t& hash, T value) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  if constexpr (kIsComplex<T>) {
    detail::mix_into(hash, value.real());
    detail::mix_into(hash, value.imag());
  } else {
    std::uint64_t words[(sizeof(T) + sizeof hash - 1) / sizeof hash] = {};
    __builtin_memcpy(words, &value, kValueBytes<T>);
    for (const std::uint64_t bits : words) hash = (hash ^ (hash >> 32) ^ bits) * kOddMultiplier;
  }
}

}  // namespace detail

// Whether accesses() lists every array element that the loop reads.
enum class Reads : std::uint8_t { listed, unlisted };

// Ranks must agree on the scalars.
template <class... Scalars>
void split_over_ranks(QuartetLoop& loop, Reads reads, const Scalars&... scalars) {
  loop.executor = &detail::kRanks;
  loop.on_ranks.has_unlisted_reads = reads == Reads::unlisted;
  (detail::mix_into(loop.on_ranks.scalars, scalars), ...);
  // Whether loops fuse must not depend on where a rank happens to have its arrays.
  for (int id = 0; id < loop.access_count; ++id) {
    if (loop.accesses[id].is_unsure) loop.may_fuse = false;
  }
  if (reads == Reads::unlisted) loop.may_fuse = false;
}

// For a scalar that some rows may read, and that need not be set otherwise.
void may_read(QuartetLoop& loop, Extent bytes);

// How many rows at the end of the loop fail the test, if ranks need to know.
template <class Test>
long last_rows_failing(const QuartetLoop& loop, const Test& test) {
  const long count = detail::root_may_differ() ? loop.rows.count : 0;
  long end = count;
  while (end > 0 && !test(loop.rows.counter(end - 1))) --end;
  return count - end;
}

inline void repeat_on_ranks(QuartetLoop& loop, const char* because) {
  split_over_ranks(loop, Reads::unlisted);
  loop.on_ranks.obstacle = because;
}

}  // namespace quartet
