#include "compiler/compare/workshop.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "compiler/driver/failure.h"
#include "compiler/driver/files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

namespace quartet::compare {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using driver::Failure;
using driver::Words;

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
// Looking more often would disturb the children's timings.
constexpr auto kPollInterval = 10ms;
// For mpirun to end its ranks.
constexpr auto kTimeToStop = 3s;
// The rest of a child's output is not read.
constexpr std::size_t kMostOutput = std::size_t{16} << 20;
constexpr std::size_t kLongestComplaint = 300;

std::atomic<int> signal_received = 0;

void note_signal(int signal) { signal_received = signal; }

// Signals that are ignored, as under nohup, stay so.
void replace_handlers(void (*present)(int), void (*handler)(int)) {
  for (const int signal : kStopSignals) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != present) continue;
    action.sa_handler = handler;
    action.sa_flags = 0;
    sigaction(signal, &action, nullptr);
  }
}

Words environment_with(const std::map<std::string, std::string>& variables) {
  Words settings;
  for (char** setting = environ; *setting != nullptr; ++setting)
    if (!variables.contains(llvm::StringRef(*setting).split('=').first.str()))
      settings.emplace_back(*setting);
  for (const auto& [name, value] : variables) settings.push_back(name + "=" + value);
  return settings;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string take_text(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  unlink(path.c_str());
  return buffer ? (*buffer)->getBuffer().take_front(kMostOutput).str() : "";
}

class Child {
 public:
  // Its output goes to files whose names start with `stem`.
  Child(Task task, const std::string& stem)
      : out_(stem + ".out"), errors_(stem + ".errors"), time_limit_(task.time_limit) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out_.c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors_.c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    Words environment = environment_with(task.variables);
    const int error = posix_spawnp(&id_, task.command.front().c_str(), &files, &attributes,
                                   pointers_to(task.command).data(), pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw Failure("cannot run '" + task.command.front() + "': " + std::strerror(error));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  // None while it runs.
  std::optional<Ending> poll() {
    Ending ending;
    ending.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    if (!has_ended()) {
      if (!time_limit_ || ending.seconds < *time_limit_) return std::nullopt;
      ending.is_timed_out = true;
    }
    const int status = stop();
    ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending.out = take_text(out_);
    ending.errors = take_text(errors_);
    return ending;
  }

 private:
  // It is not yet reaped, so that no other group can get its number.
  bool has_ended() const {
    siginfo_t info = {};
    return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  // Ends all that is left of its group, and returns its wait status.
  int stop() {
    if (id_ == 0) return 0;
    kill(-id_, SIGTERM);
    for (const auto end = Clock::now() + kTimeToStop; !has_ended() && Clock::now() < end;)
      std::this_thread::sleep_for(kPollInterval);
    kill(-id_, SIGKILL);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

  std::string out_, errors_;
  std::optional<double> time_limit_;
  Clock::time_point start_ = Clock::now();
  pid_t id_ = 0;
};

// The first line that speaks of an error, or else the last that has words.
llvm::StringRef telling_line(llvm::StringRef text) {
  llvm::StringRef last;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.contains("error")) return line.trim();
    if (llvm::any_of(line, llvm::isAlnum)) last = line.trim();
  }
  return last;
}

}  // namespace

std::string Ending::complaint() const {
  if (is_timed_out) return llvm::formatv("stopped after {0:F1} s", seconds);
  const llvm::StringRef line = telling_line(errors.empty() ? out : errors);
  return (signal != 0 ? strsignal(signal) : "status " + std::to_string(status)) + (line.empty() ? "" : ": ") +
         line.take_front(kLongestComplaint).str();
}

Workshop::Workshop() {
  // A variant that crashes leaves no core file.
  const rlimit none = {0, 0};
  setrlimit(RLIMIT_CORE, &none);
  replace_handlers(SIG_DFL, note_signal);
  folder_ = driver::make_temporary_folder();
}

Workshop::~Workshop() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  replace_handlers(note_signal, SIG_DFL);
  if (signal_received != 0) raise(signal_received);
}

Ending Workshop::run(const Task& task) const {
  return run_all({task}, 1, [] {}).front();
}

std::vector<Ending> Workshop::run_all(const std::vector<Task>& tasks, unsigned at_once,
                                      const std::function<void()>& after_each) const {
  std::vector<Ending> endings(tasks.size());
  std::map<std::size_t, Child> running;
  for (std::size_t next = 0; next < tasks.size() || !running.empty();) {
    for (; next < tasks.size() && running.size() < at_once; ++next) {
      Task task = tasks[next];
      task.variables["TMPDIR"] = folder_;
      running.try_emplace(next, task, path("child" + std::to_string(next)));
    }
    std::this_thread::sleep_for(kPollInterval);
    if (signal_received != 0) throw driver::AlreadyReported();
    for (auto& [number, child] : running) {
      std::optional<Ending> ending = child.poll();
      if (!ending) continue;
      endings[number] = std::move(*ending);
      running.erase(std::size_t{number});
      after_each();
      break;
    }
  }
  return endings;
}

}  // namespace quartet::compare
