// A progress bar on the standard error, if that is a terminal.
#pragma once

#include "compiler/driver/process.h"

namespace quartet::compare {

class Progress {
 public:
  Progress(std::string title, std::size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  // Wipes the bar.
  ~Progress();

  void advance();

 private:
  void draw() const;

  driver::DeferredSignals until_it_is_wiped_;
  std::string title_;
  std::size_t steps_;
  std::size_t done_ = 0;
  bool is_shown_;
};

}  // namespace quartet::compare
