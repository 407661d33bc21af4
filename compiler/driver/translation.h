// The steps that both commands take for a source: scan it, translate it, and check the result.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "compiler/driver/arguments.h"
#include "compiler/driver/host_compiler.h"
#include "compiler/driver/rewriter.h"
#include "compiler/driver/scan.h"
#include "compiler/translator.h"

namespace quartet::driver {

class Translation {
 public:
  // Preprocesses the source once, with `depfile_flags` added. The first three arguments must outlive this.
  Translation(const HostCompiler& host, const Arguments& arguments, const compiler::Options& options,
              Argument source, const Words& depfile_flags = {});

  bool has_directives() const { return scan_.has_value(); }
  bool may_target_device() const { return scan_ && scan_->may_target_device; }

  // Both need has_directives(). The copies' flags come after the user's.
  Copies as_copies();
  std::string as_one_text();
  // Writes nothing: it is for the survey of the options.
  void survey();

 private:
  std::string preprocess(const Words& more_flags) const;
  void translate(const std::function<void(const Unit&)>& rewrite);
  void check_skipped_bodies(const Unit& unit) const;
  Words front_end_arguments() const;
  void check_nothing_is_left(const Words& arguments) const;

  const HostCompiler& host_;
  const Arguments& arguments_;
  const compiler::Options& options_;
  Argument source_;
  std::optional<Scan> scan_;
  bool all_covered_ = false;
  Dialect dialect_;
  Words raised_standard_;
};

}  // namespace quartet::driver
