// How a forall reaches memory from its variables: the tree of quartet::device::Input, found from the summary.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/model/loop_model.h"
#include "quartet/device/task.h"

namespace quartet::compiler {

// Why a loop stays on the host, as a clause after "because".
struct HostOnly {
  std::string reason;
  clang::SourceRange where = {};  // invalid for the loop as a whole
};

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
  std::optional<HostOnly> obstacle;
  std::vector<DeviceInput> inputs;  // each after its parent
  bool runs_in_place = true;        // false if only slices can stand in for its entry loop
};

// The accesses to memory that a device would copy, all of which the model must then list.
std::set<const Access*> copied_accesses(const Summary& summary, const LoopModel& model);

// Whether a place in the source is in the entry loop of a gather, its header included.
using InEntryText = std::function<bool(clang::SourceLocation)>;

// For a model that lists them.
DeviceInputs find_inputs(const Summary& summary, const LoopModel& model, const InEntryText& is_in_entry_text);

}  // namespace quartet::compiler
