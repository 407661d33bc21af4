// A forall's device side as plain data: what the templates of on_device.h hand to the library.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quartet/description.h"
#include "quartet/layouts/flat.h"

namespace quartet::device {

// A kernel's arguments are words, which travel with its launch and need no transfer of their own.
using Word = std::uint64_t;

// A *warp* is kLanes threads that run in step. The warps of a *team* meet only to combine their reductions.
inline constexpr int kLanes = 32;
inline constexpr int kWarpsPerTeam = 8;

// Something that the body reaches from its variables: a number, or a pointer on the way to one. The library
// reads each on the host and turns it into a word. Nothing else of the host reaches a kernel, and a pointer
// never does so unchanged.
struct Input {
  enum class Kind : std::uint8_t {
    number,
    image,  // points at an object that the kernel rebuilds in its registers
    table,  // points at objects that are rebuilt in device memory, as an index picks among them
    array,  // points into memory that is copied as it is
    end,    // of a std::vector, which moves with its start
  };
  enum Flag : std::uint8_t { kOnlyWritten = 1, kOnlyInEntries = 2, kStartsVector = 4, kGuarded = 8 };
  static constexpr int kNone = -1;

  // The address of a variable, which is among the values that generated code gives.
  static constexpr Input variable(int given_value) { return {kNone, 0, given_value}; }
  // What lies `byte_offset` bytes, and a given number more, from where an earlier input points.
  static constexpr Input at(int pointer, long byte_offset, int given_value = kNone) {
    return {pointer, byte_offset, given_value};
  }

  constexpr Input number(int size) const { return as(Kind::number, static_cast<std::uint64_t>(size)); }
  constexpr Input image() const { return as(Kind::image, 0); }
  constexpr Input table() const { return as(Kind::table, 0); }
  // With a bit for each of the loop's accesses that goes through it.
  constexpr Input array(std::uint64_t accesses) const { return as(Kind::array, accesses); }
  constexpr Input end_of(int start) const { return as(Kind::end, static_cast<std::uint64_t>(start)); }

  constexpr Input only_written() const { return with(kOnlyWritten); }
  // Used only by the entry loop that a packed copy stands in for.
  constexpr Input only_in_entries() const { return with(kOnlyInEntries); }
  constexpr Input starts_vector() const { return with(kStartsVector); }
  // The loop may never read it, so it need not exist.
  constexpr Input guarded() const { return with(kGuarded); }
  constexpr bool is(Flag flag) const { return (flags & flag) != 0; }

  int parent;
  long offset;
  int given;
  Kind kind = Kind::array;
  std::uint64_t operand = 0;  // as the function that set the kind takes it
  std::uint8_t flags = 0;

 private:
  constexpr Input as(Kind new_kind, std::uint64_t new_operand) const {
    return {parent, offset, given, new_kind, new_operand, flags};
  }
  constexpr Input with(Flag flag) const {
    return {parent, offset, given, kind, operand, static_cast<std::uint8_t>(flags | flag)};
  }
};

inline constexpr int kMaxInputs = 128;

// The room for a reduction's running value.
inline constexpr std::size_t kTotalBytes = 32;

// What every kernel is told.
struct Grid {
  long warps;              // of whole teams
  long first_item, items;  // an *item* is a warp's turn of work: kLanes rows, a slice or a strip
  bool is_backward;        // the last item comes first
  bool continues;          // its reductions go on from those of the last launch, which had the same warps
  long rows, first_ordinal, first_counter, step;
  Word results;  // in the host's pinned memory: for each reduction in turn, that of each team

  constexpr long teams() const { return warps / kWarpsPerTeam; }
  constexpr Word results_of(std::size_t total) const {
    return results + total * static_cast<Word>(teams()) * kTotalBytes;
  }
};

struct Hardware {
  int number;  // for a target region's `device` clause
  int processors;
};

// What the library needs of a kind of device. Its work is done in the order in which it is asked for. Those
// that return text give the reason for a failure, or null.
class Driver {
 public:
  // Called before each run. The first call picks the device that is `turn` places after `number`, going
  // round.
  virtual const char* open(int number, int turn, Hardware& hardware) = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  // On the host, where a kernel can write with no transfer after it.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual const char* upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual const char* download(void* to, const void* from, std::size_t bytes) = 0;
  // A launch may return before its kernel has run.
  virtual const char* wait() = 0;
  // Why the last launch could not be made.
  virtual const char* refusal() = 0;
  // How many teams of the last launch's kernel the device holds at once. A launch of no teams finds only
  // this.
  virtual int resident_teams() const = 0;

  const bool is_gpu;

 protected:
  constexpr explicit Driver(bool drives_gpu) : is_gpu(drives_gpu) {}
  ~Driver() = default;
};

// For a program linked with libquartet_cuda.a.
Driver& cuda_driver();

// What asks for the device.
enum class Request : std::uint8_t {
  clause,
  option,  // unless a hold prefers the host
  hold,    // if one prefers the device
};

// The user's arrays of a product. Their indices are signed, and an entry's is that of the row bounds.
struct CompressedRows {
  Word bounds, columns, values;
  int lane_bits;  // a row has 2 to this power of lanes
  bool has_wide_bounds, has_wide_columns, has_values;
};

// See runtime/device/colouring.h.
struct ColouredItem {
  std::uint32_t number, phases;
};
struct Colours {
  Word items;   // by colour
  Word phases;  // a byte for each row
};

struct Launch {
  int device;
  int teams, team_threads;
  Grid grid;
  // With none of these, each lane runs the body as it stands.
  const formats::FlatMatrix* matrix;
  const CompressedRows* rows;
  const Colours* colours;
  const Word* inputs;
};

}  // namespace quartet::device

namespace quartet::detail {

class DeviceTask {
 public:
  DeviceTask(const DeviceTask&) = delete;
  DeviceTask& operator=(const DeviceTask&) = delete;

  virtual void launch(const device::Launch& launch) = 0;
  // Hands the results of the last launch to the loop's reductions.
  virtual void collect(const device::Grid& grid) = 0;

  device::Driver* driver = nullptr;
  int device_number = 0;
  device::Request request = device::Request::clause;
  const device::Input* inputs = nullptr;
  int input_count = 0;
  const device::Word* given = nullptr;
  int totals = 0;
  bool keeps_order = false;      // some of them need the rows' order
  std::size_t result_bytes = 0;  // of them all, for one team
  bool runs_in_place = false;    // the body can run its own entry loop there
  bool is_coloured = false;
  bool always_folds = false;  // every result of a copy can be used, whatever its value

 protected:
  DeviceTask() = default;
  ~DeviceTask() = default;
};

extern const Executor kDevice;

}  // namespace quartet::detail
