// Whether a forall gets a kernel for the device, and what it is made from.
#pragma once

#include <optional>
#include <variant>

#include "compiler/model/device_inputs.h"
#include "compiler/offload/names_in_body.h"

namespace quartet::compiler {

struct Offload {
  device::Request request;
  NamesInBody names;
  DeviceInputs inputs;
};

// Whether it scatters in any way but as a transposed product, so that its rows run by colours.
bool is_coloured(const LoopModel& model);

// What asks for the device, if anything. A clause that only the host can serve beats the option and a hold.
std::optional<device::Request> device_request(const Directive& forall, const Unit& unit);

// The forall and its description must be those for a device.
std::variant<Offload, Refusal> plan_offload(const Forall& forall, const LoopDescription& model,
                                            device::Request request);

}  // namespace quartet::compiler
