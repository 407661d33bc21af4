// Where variants are built and run: a scratch folder, and children with a process group each. Neither
// outlives the command, even if a signal ends it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/words.h"

namespace quartet::compare {

struct Task {
  driver::Words command;
  std::map<std::string, std::string> variables = {};  // set on top of our own
  std::optional<double> time_limit = {};              // in seconds
};

struct Ending {
  int status = 0;
  int signal = 0;  // if one killed it
  bool is_timed_out = false;
  double seconds = 0;
  std::string out, errors;

  bool succeeded() const { return status == 0 && signal == 0 && !is_timed_out; }
  // How it failed, with the line of its output that best says why.
  std::string complaint() const;
};

class Workshop {
 public:
  Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  // If a signal came, it now takes its usual effect.
  ~Workshop();

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  // Both throw once a signal has come.
  Ending run(const Task& task) const;
  std::vector<Ending> run_all(const std::vector<Task>& tasks, unsigned at_once,
                              const std::function<void()>& after_each) const;

 private:
  std::string folder_;
};

}  // namespace quartet::compare
