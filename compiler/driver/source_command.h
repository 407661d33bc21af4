// How a subcommand learns the flags of a source: from a build's compile_commands.json, and from its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clang/Tooling/CompilationDatabase.h"
#include "compiler/driver/host_compiler.h"

namespace quartet::driver {

void require_source(const std::string& file);

class Build {
 public:
  explicit Build(const std::string& folder);

  std::vector<clang::tooling::CompileCommand> commands() const { return database_->getAllCompileCommands(); }
  // At least one.
  std::vector<clang::tooling::CompileCommand> commands(const std::string& file) const;

 private:
  std::string path_;
  std::unique_ptr<clang::tooling::CompilationDatabase> database_;
};

// Returns the command's flags, and moves to the folder that their paths start from.
Words enter(const clang::tooling::CompileCommand& command);

struct SourceCommand {
  SourceCommand(const HostCompiler& host, const Words& flags, const std::string& file, bool has_mpi);

  Arguments arguments;
  Argument source;
};

}  // namespace quartet::driver
