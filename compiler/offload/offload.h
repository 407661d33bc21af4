// Whether a forall gets a kernel for the device, and what it is made from.
#pragma once

#include <optional>
#include <variant>

#include "compiler/model/device_inputs.h"
#include "compiler/model/mesh_strategy.h"
#include "compiler/offload/names_in_body.h"
#include "compiler/unit.h"

namespace quartet::compiler {

struct Offload {
  device::Request request;
  NamesInBody names;
  DeviceInputs inputs;
};

// What asks for the device, if anything. A clause that only the host can serve beats the option and a hold.
std::optional<device::Request> device_request(const Directive& forall, const Unit& unit);

// The summary and the model must have been made for a device.
std::variant<Offload, HostOnly> plan_offload(const Placed& forall, device::Request request,
                                             const LoopSource& source, const LoopModel& model);

// For --explain.
std::string describe(const Offload& offload, const LoopModel& model);

}  // namespace quartet::compiler
