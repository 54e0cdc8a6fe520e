#include "cli/held_child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <tuple>

namespace proflens {

HeldChild::HeldChild(Setup setup) : program_(setup.program), pid_(fork()) {
  if (pid_ < 0) throw CannotStart(Error::from_errno(program_, "run"));
  if (pid_ == 0) become_program(setup);
  release_.read_end = File(-1, "");
  failure_.write_end = File(-1, "");
}

void HeldChild::become_program(Setup& setup) {
  release_.write_end = File(-1, "");  // so that it sees the end, should the parent die
  std::vector<char*> arguments;
  arguments.reserve(setup.arguments.size() + 1);
  for (std::string& word : setup.arguments) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  for (const auto& [name, value] : setup.variables) setenv(name.c_str(), value.c_str(), 1);
  if (setup.writes_to_errors) dup2(STDERR_FILENO, STDOUT_FILENO);
  if (char go = 0; read(release_.read_end.descriptor(), &go, 1) == 1) {
    execv(program_.c_str(), arguments.data());
    const int cause = errno;
    std::ignore = write(failure_.write_end.descriptor(), &cause, sizeof cause);
  }
  _exit(exit_cannot_start);
}

HeldChild::~HeldChild() {
  release_.write_end = File(-1, "");
  if (!is_released_) waitpid(pid_, nullptr, 0);
}

// The second pipe closes by itself if the program starts.
void HeldChild::release() {
  release_.write_end.write("!");
  int cause = 0;
  is_released_ = failure_.read_end.read({reinterpret_cast<char*>(&cause), sizeof cause}) == 0;
  errno = cause;
  if (!is_released_) throw CannotStart(Error::from_errno(program_, "run"));
}

std::optional<int> HeldChild::exit_status() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

}  // namespace proflens
