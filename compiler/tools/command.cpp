#include "compiler/tools/command.h"

#include <cstdlib>

#include "compiler/driver/failure.h"
#include "compiler/driver/process.h"
#include "llvm/Support/WithColor.h"

namespace quartet::tools {

int run_command(const char* name, int argc, char** argv, int (*body)(const driver::Words&)) {
  driver::catch_signals();
  int status = EXIT_FAILURE;
  try {
    status = body({argv + 1, argv + argc});
  } catch (const driver::AlreadyReported&) {
    status = EXIT_FAILURE;
  } catch (const driver::Failure& failure) {
    llvm::WithColor::error(llvm::errs(), failure.place().empty() ? name : failure.place())
        << failure.what() << "\n";
  } catch (const std::exception& error) {
    llvm::WithColor::error(llvm::errs(), name) << error.what() << "\n";
  }
  driver::remove_temporaries();
  return status;
}

}  // namespace quartet::tools
