#include "compiler/driver/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <forward_list>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

namespace quartet::driver {
namespace {

using Clock = std::chrono::steady_clock;
using llvm::StringRef;

// Looking more often would disturb the children's timings. SIGCHLD cuts the wait short.
constexpr useconds_t kPollMicroseconds = 10'000;
// For mpirun to end its ranks.
constexpr std::chrono::seconds kTimeToStop(3);
// The rest of an isolated child's output is not read.
constexpr std::size_t kMostOutput = std::size_t{16} << 20;

struct Temporary {
  std::string folder, file;
};

// The signal handler reads these. The list changes only while signals are deferred.
std::forward_list<Temporary> temporaries;
std::atomic<int> deferrals = 0, deferred_signal = 0;

void on_signal(int signal) {
  deferred_signal = signal;
  if (deferrals > 0 && signal != SIGSEGV && signal != SIGABRT) return;
  // Unlike remove_temporaries(), these calls are safe in a signal handler.
  for (const Temporary& temporary : temporaries) {
    unlink(temporary.file.c_str());
    rmdir(temporary.folder.c_str());
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

std::string list_temporary(StringRef made, const std::string& name) {
  const std::string folder = real_path(made.str());
  return temporaries.emplace_front(folder, folder + "/" + name).file;
}

Words environment_with(const std::map<std::string, std::string>& variables) {
  Words settings;
  for (char** setting = environ; *setting != nullptr; ++setting)
    if (!variables.contains(StringRef(*setting).split('=').first.str())) settings.emplace_back(*setting);
  for (const auto& [name, value] : variables)
    if (!value.empty()) settings.push_back(name + "=" + value);
  return settings;
}

// The words before the first flag may be a launcher and its compiler, so they stay.
void move_flags_to_file(Words& words) {
  const auto flags = llvm::find_if(words, [](StringRef word) { return word.starts_with("-"); });
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const std::string& word : llvm::make_range(flags, words.end()))
    llvm::sys::printArg(out << '\n', word, /*Quote=*/true);
  words.erase(flags, words.end());
  words.push_back("@" + temporary_file("arguments", text));
}

std::vector<StringRef> references(const Words& words) { return {words.begin(), words.end()}; }

class Child {
 public:
  explicit Child(Command command)
      : is_isolated_(command.mode == Command::Mode::isolated), time_limit_(command.time_limit) {
    const std::string name = command.words.front();
    auto program = llvm::sys::findProgramByName(name);
    if (!program) throw Failure("cannot find the program '" + name + "'");
    if (!llvm::sys::commandLineFitsWithinSystemLimits(*program, references(command.words)))
      move_flags_to_file(command.words);
    if (command.mode != Command::Mode::attached) folder_ = temporary_path("");
    const std::string out = folder_ + "out", errors = folder_ + "errors";
    std::vector<std::optional<StringRef>> streams;
    if (!folder_.empty()) streams = {std::nullopt, out, errors};
    if (is_isolated_) {
      streams.front() = "/dev/null";
      command.variables["TMPDIR"] = folder_ + "tmp";
      std::filesystem::create_directory(folder_ + "tmp");
      command.words.front() = *program;
      command.words = Words{"setsid", "--"} + command.words;  // for a process group of its own
      program = llvm::sys::findProgramByName("setsid");
      if (!program) throw Failure("cannot find the program 'setsid'");
    }
    std::string trouble;
    process_ =
        llvm::sys::ExecuteNoWait(*program, references(command.words),
                                 references(environment_with(command.variables)), streams, 0, &trouble);
    if (process_.Pid == 0) throw Failure("cannot run '" + name + "': " + trouble);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    stop();
    llvm::sys::Wait(process_, std::nullopt);
    std::error_code ignored;
    if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  }

  // False while it runs.
  bool poll(ProcessResult& result) {
    result.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    result.is_timed_out = !has_ended();
    if (result.is_timed_out && (!time_limit_ || result.seconds < *time_limit_)) return false;
    stop();
    (end_.si_code == CLD_EXITED ? result.status : result.signal) = end_.si_status;
    if (folder_.empty()) return true;
    const std::size_t most = is_isolated_ ? kMostOutput : std::string::npos;
    result.out = read_file(folder_ + "out", most);
    result.errors = read_file(folder_ + "errors", most);
    return true;
  }

 private:
  // It is reaped only when its group has been ended, so that no other group can get its number first.
  bool has_ended() {
    return waitid(P_PID, process_.Pid, &end_, WEXITED | WNOHANG | WNOWAIT) != 0 || end_.si_pid != 0;
  }

  // A new child may not have its group yet.
  void send(int signal) const {
    if (!is_isolated_ || kill(-process_.Pid, signal) != 0) kill(process_.Pid, signal);
  }

  void stop() {
    send(is_isolated_ || deferred_signal == 0 ? SIGTERM : deferred_signal.load());
    for (const auto end = Clock::now() + kTimeToStop; !has_ended() && Clock::now() < end;)
      usleep(kPollMicroseconds);
    send(SIGKILL);
  }

  bool is_isolated_;
  std::optional<double> time_limit_;
  std::string folder_;  // for its output; empty if it is attached
  Clock::time_point start_ = Clock::now();
  llvm::sys::ProcessInfo process_;
  siginfo_t end_ = {};
};

}  // namespace

ProcessResult run(const Command& command) {
  return std::move(run_all({command}, 1, [] {}).front());
}

std::vector<ProcessResult> run_all(const std::vector<Command>& commands, unsigned at_once,
                                   const std::function<void()>& after_each) {
  const DeferredSignals until_children_are_stopped;
  std::vector<ProcessResult> results(commands.size());
  std::map<std::size_t, Child> running;
  for (std::size_t next = 0; next < commands.size() || !running.empty();) {
    if (deferred_signal != 0) throw AlreadyReported();
    for (; next < commands.size() && running.size() < at_once; ++next)
      running.try_emplace(next, commands[next]);
    const auto ended =
        llvm::find_if(running, [&](auto& child) { return child.second.poll(results[child.first]); });
    if (ended == running.end()) {
      usleep(kPollMicroseconds);
    } else {
      running.erase(ended);
      after_each();
    }
  }
  return results;
}

std::string temporary_path(const std::string& name) {
  const DeferredSignals until_it_is_listed;
  llvm::SmallString<128> made;
  if (const auto error = llvm::sys::fs::createUniqueDirectory("quartet", made))
    throw Failure("cannot make a temporary folder (see TMPDIR): " + error.message());
  return list_temporary(made, name);
}

std::string repeatable_temporary_path(const std::string& name, std::string_view key) {
  const DeferredSignals until_it_is_listed;
  llvm::SmallString<128> made;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, made);
  llvm::sys::path::append(made, "quartet-" + llvm::utohexstr(llvm::xxh3_64bits(key), true));
  if (llvm::sys::fs::create_directory(made, /*IgnoreExisting=*/false, llvm::sys::fs::owner_all))
    return temporary_path(name);
  return list_temporary(made, name);
}

std::string temporary_file(const std::string& name, std::string_view text) {
  std::string path = temporary_path(name);
  write_file(path, text);
  return path;
}

void catch_signals() {
  std::signal(SIGCHLD, [](int) {});
  // One that is ignored, as under nohup, stays so.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGSEGV, SIGABRT})
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
}

// A child may have put other files beside ours.
void remove_temporaries() {
  std::error_code ignored;
  for (const Temporary& temporary : temporaries) std::filesystem::remove_all(temporary.folder, ignored);
}

DeferredSignals::DeferredSignals() { ++deferrals; }

DeferredSignals::~DeferredSignals() {
  if (--deferrals > 0 || deferred_signal == 0) return;
  remove_temporaries();
  on_signal(deferred_signal);
}

}  // namespace quartet::driver
