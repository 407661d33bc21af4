#include "compiler/driver/failure.h"

#include <cstdlib>

#include "compiler/driver/process.h"
#include "llvm/Support/WithColor.h"

namespace quartet::driver {

int run_command(const char* name, int argc, char** argv, int (*body)(const Words&)) {
  catch_signals();
  int status = EXIT_FAILURE;
  try {
    status = body({argv + 1, argv + argc});
  } catch (const AlreadyReported&) {
    status = EXIT_FAILURE;
  } catch (const Failure& failure) {
    llvm::WithColor::error(llvm::errs(), failure.place().empty() ? name : failure.place())
        << failure.what() << "\n";
  } catch (const std::exception& error) {
    llvm::WithColor::error(llvm::errs(), name) << error.what() << "\n";
  }
  remove_temporaries();
  return status;
}

}  // namespace quartet::driver
