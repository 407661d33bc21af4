// What a warp does for each form of loop. `Kernel` is the generated class that holds the user's statements:
//
//   explicit Kernel(const Word* inputs)       rebuilds the user's variables
//   void operator()(Row<T>, Total<...>...)    runs the body for one row
//   T operator[](long column)                 the source of a product
//   T& operator()(long index)                 the target of a scatter, which has no body
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "quartet/device/product.h"
#include "quartet/device/totals.h"
#include "quartet/layouts/traversal.h"

namespace quartet::device {

// The bytes of one of the user's objects, from kLow to kHigh. Those that no input fills are zero.
template <long kLow, long kHigh>
class Image {
 public:
  QUARTET_DEVICE_INLINE void* address() { return bytes_ - kLow; }

  template <std::size_t kBytes>
  QUARTET_DEVICE_INLINE void put(long offset, Word number) {
    __builtin_memcpy(bytes_ + (offset - kLow), &number, kBytes);
  }
  QUARTET_DEVICE_INLINE void point(long offset, void* target) {
    __builtin_memcpy(bytes_ + (offset - kLow), static_cast<const void*>(&target), sizeof target);
  }

 private:
  alignas(std::max_align_t) unsigned char bytes_[kHigh - kLow] = {};
};

// The object at an address, whatever its type.
struct At {
  template <class T>
  QUARTET_DEVICE_INLINE operator T&() const {
    return *static_cast<T*>(address);
  }

  void* address;
};

// A strip of one row, with the result of its entries if a packed copy has run them.
template <class Result>
class Row : public detail::Strip<false> {
 public:
  QUARTET_DEVICE_INLINE Row(const Grid& grid, long row, const Result* result)
      : Strip(describe(grid, row)), result_(result) {}

  template <class Op, class Sum>
  QUARTET_DEVICE_INLINE bool fold(Op /*op*/, Sum& total, int /*k*/) const {
    return result_ != nullptr && detail::fold_result<Op>(total, *result_);
  }

 private:
  QUARTET_DEVICE_INLINE static detail::StripData describe(const Grid& grid, long row) {
    detail::StripData data;
    data.first_row = row;
    data.first_counter = static_cast<long>(static_cast<Word>(grid.first_counter) +
                                           static_cast<Word>(row) * static_cast<Word>(grid.step));
    data.size = 1;
    return data;
  }

  const Result* result_;
};

// Calls `work(item, next)` for each of the warp's items. Dealing them in turn keeps all warps in one stretch
// of memory, and evens out their work.
template <bool kKeepsOrder, class Work>
QUARTET_DEVICE_INLINE void each_item(const Grid& grid, long warp, const Work& work) {
  const long first = kKeepsOrder ? grid.items * warp / grid.warps : warp;
  const long end = kKeepsOrder ? grid.items * (warp + 1) / grid.warps : grid.items;
  const long stride = kKeepsOrder ? 1 : grid.warps;
#pragma nounroll
  for (long item = first; item < end; item += stride)
    work(grid.first_item + item, grid.first_item + (item + stride < end ? item + stride : item));
}

// The forms of loop that generated code names.
template <class Generated>
struct Plain {
  using Kernel = Generated;
  using Scalar = double;
  static constexpr bool kRunsInPlace = true, kHasProduct = false, kAlwaysFolds = false;
};

template <class Generated, class T, Semiring kSemiring, bool kEntriesCanRun>
struct Gather {
  using Kernel = Generated;
  using Scalar = T;
  using Ring = AlgebraOf<kSemiring>;
  static constexpr bool kRunsInPlace = kEntriesCanRun, kHasProduct = true;
  static constexpr bool kAlwaysFolds = !Ring::Op::kOrdered && !detail::kIsComplex<T>;

  template <class... Totals>
  QUARTET_DEVICE_INLINE static void use(Kernel& kernel, const Grid& grid, const FlatMatrix& /*matrix*/,
                                        long row, const T& result, Totals... totals) {
    kernel(Row<T>(grid, row, &result), totals...);
  }
};

template <class Generated, class T, Semiring kSemiring>
struct Transposed : Gather<Generated, T, kSemiring, false> {
  QUARTET_DEVICE_INLINE static void use(Generated& kernel, const Grid& grid, const FlatMatrix& matrix,
                                        long row, const T& result) {
    T& target = kernel(matrix.target_base + row);
    T total = target;
    const bool folds = detail::fold_result<typename Transposed::Ring::Op>(total, result);
    if (matrix.task == FlatMatrix::Task::run) {
      target = total;
    } else if (!folds) {
      __atomic_store_n(global<Word>(grid.results), 1, __ATOMIC_RELAXED);
    }
  }
};

// A row to each lane, with the user's own entry loops.
template <class Form>
struct RowWork {
  using Arguments = Grid;

  static Arguments arguments(const Launch& launch) { return launch.grid; }
  QUARTET_DEVICE_INLINE static const Grid& grid(const Arguments& arguments) { return arguments; }

  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Grid& grid, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    each_item<(Totals::kKeepsOrder || ...)>(grid, warp, [&](long item, long /*next*/) {
      each_lane([&](int lane) {
        const long row = item * kLanes + lane;
        if (row < grid.rows) kernel(Row<typename Form::Scalar>(grid, row, nullptr), totals.row(lane)...);
      });
      (totals.absorb_rows(), ...);
    });
    climb_tree(grid, warp, totals...);
  }
};

// The work of a product that runs from a packed copy.
struct PackedWork {
  struct Arguments {
    Grid grid;
    FlatMatrix matrix;
  };

  static Arguments arguments(const Launch& launch) { return {launch.grid, *launch.matrix}; }
  QUARTET_DEVICE_INLINE static const Grid& grid(const Arguments& arguments) { return arguments.grid; }
};

// A slice to each warp. The body runs on a row's result while that is in a register.
template <class Form>
struct SliceWork : PackedWork {
  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Arguments& arguments, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    using T = typename Form::Scalar;
    const Grid& grid = arguments.grid;
    const FlatMatrix& matrix = arguments.matrix;
    const Slice* const slices = global<const Slice>(matrix.slices);
    const bool only_stores = matrix.task == FlatMatrix::Task::store;
    each_item<(Totals::kKeepsOrder || ...)>(grid, warp, [&](long item, long next) {
      const Slice slice = slices[item];
      prefetch(slices + next);
      PerLane<T> sums =
          SliceProduct<T, typename Form::Ring, typename Form::Kernel>(matrix, kernel).multiply(slice);
      each_lane([&](int lane) {
        if ((slice.heads >> lane & 1) == 0) return;
        const long row = long{slice.first_row} + __builtin_popcount(slice.heads & ((1U << lane) - 1));
        if (only_stores) {
          global<T>(matrix.sums)[row] = sums[lane];
        } else {
          Form::use(kernel, grid, matrix, row, sums[lane], totals.row(lane)...);
        }
      });
      (totals.absorb_rows(), ...);
    });
    if (!only_stores) climb_tree(grid, warp, totals...);
  }
};

// A strip of any other layout to each warp. Its rows' results are made in memory.
template <class Form>
struct StripWork : PackedWork {
  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Arguments& arguments, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    using T = typename Form::Scalar;
    const Grid& grid = arguments.grid;
    const FlatMatrix& matrix = arguments.matrix;
    const bool only_stores = matrix.task == FlatMatrix::Task::store;
    each_item<(Totals::kKeepsOrder || ...)>(grid, warp, [&](long item, long /*next*/) {
      const formats::FlatStrip strip = global<const formats::FlatStrip>(matrix.strips)[item];
      const auto first = static_cast<long>(strip.first_row), end = first + static_cast<long>(strip.rows);
      T* const sums = global<T>(matrix.sums);
      each_lane([&](int lane) {
        for (long row = first + lane; row < end; row += kLanes) sums[row] = Form::Ring::template empty<T>();
      });
      sync_lanes();
      each_lane([&](int lane) {
        formats::add_terms<typename Form::Ring>(matrix, strip, static_cast<std::size_t>(lane), kernel,
                                                sums + first);
      });
      sync_lanes();
      for (long row = first; row < end && !only_stores; row += kLanes) {
        each_lane([&](int lane) {
          if (row + lane < end)
            Form::use(kernel, grid, matrix, row + lane, sums[row + lane], totals.row(lane)...);
        });
        (totals.absorb_rows(), ...);
      }
    });
    if (!only_stores) climb_tree(grid, warp, totals...);
  }
};

// A kernel's words are the arguments of its work, where each reduction starts, and the inputs.
template <class Work, class Kernel, class... Totals>
struct Program {
  static constexpr std::size_t kFirstStart = sizeof(typename Work::Arguments) / sizeof(Word);
  static constexpr std::size_t kFirstInput = kFirstStart + sizeof...(Totals);

  template <class... Words>
  QUARTET_DEVICE_INLINE static void enter(Words... each) {
    // The library launches nothing where OpenMP would fall back to the host, so no code is made for that.
    if (omp_is_initial_device()) __builtin_trap();
    const Word words[] = {each...};
    run(words, std::index_sequence_for<Totals...>());
  }

 private:
  template <std::size_t... kTotal>
  QUARTET_DEVICE_INLINE static void run(const Word* words, std::index_sequence<kTotal...> /*numbers*/) {
    typename Work::Arguments arguments;
    __builtin_memcpy(&arguments, words, sizeof arguments);
    const Grid& grid = Work::grid(arguments);
    each_warp(grid.warps, [&](long warp) {
      Kernel kernel(words + kFirstInput);
      Work::run(arguments, kernel, warp, Totals(grid, kTotal, words[kFirstStart + kTotal])...);
    });
  }
};

}  // namespace quartet::device
