// Starts the programs that lie beside quartet-bench.
#pragma once

#include <string>
#include <vector>

namespace quartet::bench {

inline constexpr const char* kOnThreads = "OMP_NUM_THREADS=2";
inline constexpr const char* kOnRanks =
    "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 mpirun --allow-run-as-root --oversubscribe "
    "--mca btl self,vader --mca oob_tcp_if_include lo -n 2";

// The numbers that the program prints; none if it was not built. Throws std::runtime_error if it fails.
std::vector<double> launch(const char* launcher, const std::string& name,
                           const std::vector<std::string>& arguments);

}  // namespace quartet::bench
