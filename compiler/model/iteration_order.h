// Whether the iterations of a loop inside a row may run in another order. Distinct arrays are taken not to
// overlap, which each run must then test.
#pragma once

#include <string>

#include "compiler/model/loop_model.h"

namespace quartet::compiler {

// Each returns nothing if any order will do.
std::string why_order_matters(const Summary& summary, const LoopModel& model, int loop);
// Looks only at what variables carry from one iteration to the next.
std::string why_variables_need_order(const Summary& summary, const LoopModel& model, int loop);

// Whether anything reads the value that the loop leaves in a cell.
bool is_read_after(const LoopModel& model, const Loop& loop, Term cell);

}  // namespace quartet::compiler
