#include "compiler/driver/process.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <forward_list>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace quartet::driver {
namespace {

constexpr int kFatalSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGSEGV, SIGABRT};

struct Temporary {
  std::string folder;
  std::string file;
};

// The signal handler reads both. The list changes only while signals are blocked.
std::forward_list<Temporary> temporaries;
std::atomic<pid_t> running_child = 0;

void clean_up_and_die(int signal) {
  if (const pid_t child = running_child) kill(child, signal);
  remove_temporaries();
  raise(signal);
}

void catch_fatal_signals() {
  struct sigaction action = {};
  action.sa_handler = clean_up_and_die;
  action.sa_flags = SA_RESETHAND;
  for (const int signal : kFatalSignals) {
    struct sigaction present = {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::string response_file(llvm::ArrayRef<llvm::StringRef> arguments) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const llvm::StringRef argument : arguments) {
    llvm::sys::printArg(out, argument, /*Quote=*/true);
    out << '\n';
  }
  const std::string path = temporary_path("arguments");
  write_file(path, text);
  return "@" + path;
}

}  // namespace

int run(const Words& command, const Redirects& redirects) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program) throw Failure("cannot find the program '" + command.front() + "'");

  std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string overflow;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(*program, words)) {
    // The words before the first flag may be a launcher and its compiler.
    const auto flags = llvm::find_if(words, [](llvm::StringRef word) { return word.starts_with("-"); });
    overflow = response_file(llvm::ArrayRef(words).drop_front(flags - words.begin()));
    words.erase(flags, words.end());
    words.emplace_back(overflow);
  }

  catch_fatal_signals();
  std::string trouble;
  const auto child = llvm::sys::ExecuteNoWait(*program, words, std::nullopt,
                                              {std::nullopt, redirects.out, redirects.errors}, 0, &trouble);
  if (child.Pid == 0) throw Failure("cannot run '" + command.front() + "': " + trouble);
  running_child = child.Pid;
  const int status = llvm::sys::Wait(child, std::nullopt, &trouble).ReturnCode;
  running_child = 0;
  if (status < 0) throw Failure("'" + command.front() + "' failed: " + trouble);
  return status;
}

std::string temporary_path(const std::string& name) {
  const SignalsBlocked blocked;
  catch_fatal_signals();
  const std::string folder = make_temporary_folder();
  temporaries.push_front({folder, folder + "/" + name});
  return temporaries.front().file;
}

// Makes only calls that are safe in a signal handler.
void remove_temporaries() {
  for (const Temporary& temporary : temporaries) {
    unlink(temporary.file.c_str());
    rmdir(temporary.folder.c_str());
  }
}

}  // namespace quartet::driver
