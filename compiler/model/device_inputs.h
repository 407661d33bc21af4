// How a forall reaches memory from its variables: the tree of quartet::device::Input, found from the summary.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/model/forall.h"
#include "quartet/device/task.h"

namespace quartet::compiler {

struct DeviceInput {
  using Kind = device::Input::Kind;

  // Where it is: it is the address of a variable or `this`, or lies in what an earlier input points at.
  Term variable = nullptr;
  int parent = device::Input::kNone;
  std::int64_t offset = 0;
  Term displacement = nullptr;  // more bytes, known before the loop

  Kind kind = Kind::number;
  std::int64_t bytes = 0;  // of a number, or of the object that a pointer points at
  std::uint64_t accesses = 0;
  int start = device::Input::kNone;  // of the vector that it ends

  bool is_read = false, is_written = false;  // through it
  bool is_used_outside_entries = false;
  bool starts_vector = false;
  bool is_guarded = false;
};

struct DeviceInputs {
  Refusal obstacle;
  std::vector<DeviceInput> inputs;  // each after its parent
  bool runs_in_place = true;        // false if only slices can stand in for its entry loop
};

// The accesses to memory that a device would copy, all of which the model must then list.
std::set<const Access*> copied_accesses(const Forall& forall, const LoopDescription& model);

// For a model that lists them.
DeviceInputs find_inputs(const Forall& forall, const LoopDescription& model);

}  // namespace quartet::compiler
