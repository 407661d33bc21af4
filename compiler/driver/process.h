// The process runner, and temporary files. No child and no such file outlives the command, even if a signal
// ends it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "compiler/driver/words.h"

namespace quartet::driver {

struct Command {
  enum class Mode : std::uint8_t {
    attached,  // to our standard streams
    captured,  // its output is kept
    isolated,  // it also has an empty input, and a process group and TMPDIR of its own that end with it
  };

  Words words;  // the program is looked up on PATH
  Mode mode = Mode::attached;
  std::map<std::string, std::string> variables = {};  // on top of ours; an empty one is unset
  std::optional<double> time_limit = {};              // in seconds
};

struct ProcessResult {
  int status = 0;
  int signal = 0;  // if one killed it
  bool is_timed_out = false;
  double seconds = 0;
  std::string out, errors;

  bool succeeded() const { return status == 0 && signal == 0 && !is_timed_out; }
};

ProcessResult run(const Command& command);
std::vector<ProcessResult> run_all(const std::vector<Command>& commands, unsigned at_once,
                                   const std::function<void()>& after_each);

// The path for a temporary file with this name, alone in a folder of its own.
std::string temporary_path(const std::string& name);
// The same key gives the same path, unless that is in use. Paths get into objects, and into a cache's hashes.
std::string repeatable_temporary_path(const std::string& name, std::string_view key);
std::string temporary_file(const std::string& name, std::string_view text);

// The first and the last thing that a command does.
void catch_signals();
void remove_temporaries();

// While one lives, a signal makes run() throw. It ends the command when the last one goes.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();
};

}  // namespace quartet::driver
