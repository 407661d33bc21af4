// Turns the decision into edits of the user's files.
#pragma once

#include <string>
#include <vector>

#include "compiler/decision/decision.h"
#include "compiler/emit/names.h"
#include "compiler/source/edits.h"

namespace quartet::compiler {

class Emitter {
 public:
  explicit Emitter(const Unit& unit);

  bool can_share_text(const LoopDecisions& instances) const;
  FileEdits write(const Decision& decision) const;

 private:
  void write_offered_loops(Edits& edits, const Decision& decision) const;
  void write_hold(Edits& edits, const std::vector<HoldDecision>& instances) const;
  void write_fetch(Edits& edits, const Fetch& fetch, const std::vector<HostNeeds>& instances) const;

  const Tokens& tokens_;
  const Names names_;
  Edits common_;  // that the files and every copy of their text start from
};

}  // namespace quartet::compiler
