// How one run of a loop is carried out on threads.
#pragma once

#include <string>

#include "runtime/dependence/hazards.h"
#include "runtime/formats/csr/kernels.h"

namespace quartet::detail {

class Layout;
class StoredProduct;
class Sweep;

struct Strategy {
  enum class Schedule : std::uint8_t {
    as_written,   // the user's own loop
    in_order,     // the body, on one thread
    parts,        // each thread has consecutive rows
    speculative,  // the same, with the dependence test made along the way
    levels,       // by the levels of `sweep`
    mesh,         // each processor has what `layout` has dealt to it
  };
  Schedule schedule = Schedule::as_written;

  // Who owns which rows, and what the dependence test must permit of them.
  Partition partition = {};
  Reorderings reorderings = {};

  // What the owners store, unless it is the user's arrays, and in which format.
  const StoredProduct* copy = nullptr;  // packed whole, or the layout's
  const Sweep* sweep = nullptr;
  const Layout* layout = nullptr;

  // What multiplies the user's arrays, unless it is their own entry loop.
  formats::csr::Kernel kernel = {};
  bool has_dense_kernel = false;
};

// One that stands until the matrix changes, with what the report is told of it.
struct KeptStrategy {
  Strategy strategy;
  std::string reason;
};

}  // namespace quartet::detail
