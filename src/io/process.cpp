#include "io/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "base/error.h"

namespace proflens {

Process::Process(const std::vector<std::string>& arguments, const File* input, const File* output,
                 const File* errors) {
  std::vector<std::string> words = arguments;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input) posix_spawn_file_actions_adddup2(&actions, input->descriptor(), STDIN_FILENO);
  if (output) posix_spawn_file_actions_adddup2(&actions, output->descriptor(), STDOUT_FILENO);
  if (errors) posix_spawn_file_actions_adddup2(&actions, errors->descriptor(), STDERR_FILENO);
  const int failure = posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    throw Error::from_errno(arguments[0], "run");
  }
}

Process::~Process() {
  if (pid_ > 0) wait();
}

int Process::wait() {
  int status = W_EXITCODE(255, 0);  // stays if the wait fails
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Pipe make_pipe(const std::string& name) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::from_errno(name, "open a pipe");
  return {File(ends[0], name), File(ends[1], name)};
}

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string output_of(const std::vector<std::string>& arguments) {
  Pipe pipe = make_pipe(arguments[0]);
  Process child(arguments, nullptr, &pipe.write_end);
  pipe.write_end = File(-1, "");  // or the read would never see the end
  std::string text = pipe.read_end.read_all();
  if (const int code = child.wait(); code != 0) {
    throw Error::in_file(arguments[0], fmt::format("failed with exit code {}", code));
  }
  return text;
}

}  // namespace proflens
