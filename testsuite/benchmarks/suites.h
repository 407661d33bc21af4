// A suite prints one table, with a row for each matrix, and records on the scoreboard the figures that have
// targets. To add one: a file in suites/, a line here, and a line in main.cpp.
#pragma once

#include <string>
#include <vector>

namespace quartet::bench {

// Files or generators.
using Inputs = std::vector<std::string>;

void compare_large_products(const Inputs& inputs);
void compare_real_products(const Inputs& inputs);
void compare_avx2_products(const Inputs& inputs);
void compare_unplanned_products(const Inputs& inputs);
void compare_transposed_products(const Inputs& inputs);
void compare_block_products(const Inputs& inputs);
void compare_float_products(const Inputs& inputs);
void compare_complex_products(const Inputs& inputs);
void compare_sweeps(const Inputs& inputs);
void compare_conjugate_gradients(const Inputs& inputs);
void compare_pagerank(const Inputs& inputs);
void compare_shortest_paths(const Inputs& inputs);
void compare_programs(const Inputs& inputs);  // each a program and its arguments
void compare_ranks(const Inputs& inputs);
void tabulate_volumes(const Inputs& inputs);
void measure_set_up(const Inputs& inputs);
void measure_overhead(const Inputs& inputs);
void ablate_regu2d(const Inputs& inputs);
void compare_shapes(const Inputs& inputs);
void compare_terms(const Inputs& inputs);
void compare_features(const Inputs& inputs);
void time_dag_packing(const Inputs& inputs);
void tabulate_compaction(const Inputs& inputs);
void compare_hcoo(const Inputs& inputs);
void compare_qts(const Inputs& inputs);
void compare_enumerations(const Inputs& inputs);
void vary_row_blocks(const Inputs& inputs);

// A file without its folder and extensions; a generator as it is.
std::string label_of(const std::string& input);

}  // namespace quartet::bench
