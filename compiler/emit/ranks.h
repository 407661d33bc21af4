// What --mpi adds to a loop's description.
#pragma once

#include <string>

#include "compiler/emit/names.h"
#include "compiler/model/loop_model.h"

namespace quartet::compiler {

// To follow the expression that makes the array's Access.
std::string rank_flags(const Array& array, Term counter, const Names& names);

// The statement that hands the loop to the ranks.
std::string rank_statement(const LoopDescription& model, const std::string& loop);

}  // namespace quartet::compiler
