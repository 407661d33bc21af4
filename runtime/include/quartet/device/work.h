// What a warp does with its items, for each way of running a form of loop.
#pragma once

#include "quartet/device/kernels.h"
#include "quartet/device/product.h"
#include "quartet/layouts/traversal.h"

namespace quartet::device {

// Calls `work(item, next)` for each of the warp's items. Dealing them in turn keeps all warps in one stretch
// of memory, and evens out their work.
template <bool kKeepsOrder, class Work>
QUARTET_DEVICE_INLINE void each_item(const Grid& grid, long warp, const Work& work) {
  const long first = kKeepsOrder ? grid.items * warp / grid.warps : warp;
  const long end = kKeepsOrder ? grid.items * (warp + 1) / grid.warps : grid.items;
  const long stride = kKeepsOrder ? 1 : grid.warps;
  const auto placed = [&](long item) {
    return grid.first_item + (grid.is_backward ? grid.items - 1 - item : item);
  };
#pragma nounroll
  for (long item = first; item < end; item += stride)
    work(placed(item), placed(item + stride < end ? item + stride : item));
}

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
    (totals.hand_in(warp), ...);
  }
};

// The items of one colour, a phase at a time.
template <class Form>
struct ColourWork {
  struct Arguments {
    Grid grid;
    Colours colours;
  };

  static Arguments arguments(const Launch& launch) { return {launch.grid, *launch.colours}; }
  QUARTET_DEVICE_INLINE static const Grid& grid(const Arguments& arguments) { return arguments.grid; }

  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Arguments& arguments, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    const Grid& grid = arguments.grid;
    each_item<false>(grid, warp, [&](long place, long /*next*/) {
      const ColouredItem item = global<const ColouredItem>(arguments.colours.items)[place];
      const long first = long{item.number} * kLanes;
      PerLane<std::uint32_t> phases;
      each_lane([&](int lane) {
        phases[lane] = first + lane < grid.rows
                           ? global<const std::uint8_t>(arguments.colours.phases)[first + lane]
                           : kLanes;
      });
#pragma nounroll
      for (std::uint32_t phase = 0; phase < item.phases; ++phase) {
        each_lane([&](int lane) {
          if (phases[lane] == phase) kernel(Row<double>(grid, first + lane, nullptr), totals.row(lane)...);
        });
        sync_lanes();
      }
      (totals.absorb_rows(), ...);
    });
    (totals.hand_in(warp), ...);
  }
};

// A product on the user's own compressed rows, with several lanes to each so that their loads coalesce.
template <class Form>
struct CsrWork {
  using T = typename Form::Scalar;
  using Ring = typename Form::Ring;

  struct Arguments {
    Grid grid;
    CompressedRows rows;
  };

  static Arguments arguments(const Launch& launch) { return {launch.grid, *launch.rows}; }
  QUARTET_DEVICE_INLINE static const Grid& grid(const Arguments& arguments) { return arguments.grid; }

  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Arguments& arguments, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    const Grid& grid = arguments.grid;
    const int shift = arguments.rows.lane_bits, width = 1 << shift;
    each_item<(Totals::kKeepsOrder || ...)>(grid, warp, [&](long item, long /*next*/) {
      const auto row_of = [&](int lane) { return (item * kLanes + lane) >> shift; };
      PerLane<T> sums;
      each_lane([&](int lane) {
        sums[lane] = Ring::template empty<T>();
        if (row_of(lane) < grid.rows)
          add_entries(arguments.rows, kernel, row_of(lane), lane & (width - 1), sums[lane]);
      });
      for (int distance = width / 2; distance > 0; distance /= 2) {
        PerLane<T> above = from_above(sums, distance);
        each_lane([&](int lane) { sums[lane] = Ring::add(sums[lane], above[lane]); });
      }
      each_lane([&](int lane) {
        if ((lane & (width - 1)) == 0 && row_of(lane) < grid.rows)
          kernel(Row<T>(grid, row_of(lane), &sums[lane]), totals.row(lane)...);
      });
      (totals.absorb_rows(), ...);
    });
    (totals.hand_in(warp), ...);
  }

 private:
  QUARTET_DEVICE_INLINE static long index(Word array, bool is_wide, long k) {
    return is_wide ? global<const std::int64_t>(array)[k] : global<const std::int32_t>(array)[k];
  }

  QUARTET_DEVICE_INLINE static void add_entries(const CompressedRows& rows, typename Form::Kernel& kernel,
                                                long row, int lane, T& sum) {
    const long end = index(rows.bounds, rows.has_wide_bounds, row + 1);
#pragma unroll 2
    for (long entry = index(rows.bounds, rows.has_wide_bounds, row) + lane; entry < end;
         entry += 1 << rows.lane_bits) {
      const T source = kernel[index(rows.columns, rows.has_wide_columns, entry)];
      sum =
          Ring::add(sum, rows.has_values ? Ring::term(global<const T>(rows.values)[entry], source) : source);
    }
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
template <class Form, bool kIsRanked>
struct SliceWork : PackedWork {
  template <class... Totals>
  QUARTET_DEVICE_INLINE static void run(const Arguments& arguments, typename Form::Kernel& kernel, long warp,
                                        Totals... totals) {
    using T = typename Form::Scalar;
    const Grid& grid = arguments.grid;
    const FlatMatrix& matrix = arguments.matrix;
    if (kIsRanked && matrix.task == FlatMatrix::Task::fetch) return fetch(grid, matrix, kernel, warp);
    const Slice* const slices = global<const Slice>(matrix.slices);
    const bool only_stores = matrix.task == FlatMatrix::Task::store;
    each_item<(Totals::kKeepsOrder || ...)>(grid, warp, [&](long item, long next) {
      const Slice slice = slices[item];
      prefetch(slices + next);
      const T* ranked = global<const T>(matrix.sources);
      PerLane<T> sums =
          kIsRanked
              ? SliceProduct<T, typename Form::Ring, const T*, true>(matrix, ranked).multiply(slice)
              : SliceProduct<T, typename Form::Ring, typename Form::Kernel>(matrix, kernel).multiply(slice);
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
    if (!only_stores) (totals.hand_in(warp), ...);
  }

 private:
  QUARTET_DEVICE_INLINE static void fetch(const Grid& grid, const FlatMatrix& matrix,
                                          typename Form::Kernel& kernel, long warp) {
    each_item<false>(grid, warp, [&](long item, long /*next*/) {
      each_lane([&](int lane) {
        const long rank = item * kLanes + lane;
        if (rank >= grid.rows) return;
        const long column = matrix.column_base + stream(global<const std::uint32_t>(matrix.order) + rank);
        global<typename Form::Scalar>(matrix.sources)[rank] = kernel[column];
      });
    });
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
    if (!only_stores) (totals.hand_in(warp), ...);
  }
};

}  // namespace quartet::device
