// The names of strategies: all that the translator and the runtime share.
#pragma once

#include <cstdint>

namespace quartet {

// What `format(F)`, `--format` and QUARTET_FORMAT accept besides `auto`.
inline constexpr const char* kFormatNames[] = {"csr", "regu2d", "dag",  "blocks", "rma",
                                               "qts", "nzd",    "hcsr", "hcoo"};

// Where a loop is asked to run.
enum class Target : std::uint8_t { automatic, host, device };

// How a row combines its entries: result = (value (x) source[column]) (+) ... Or-and runs as plus-times on
// zeros and ones.
enum class Semiring : std::uint8_t { plus_times, min_plus, max_times };

// The type of a product's values, source vector and results.
enum class Scalar : std::uint8_t { float32, float64, complex64, complex128 };

}  // namespace quartet
