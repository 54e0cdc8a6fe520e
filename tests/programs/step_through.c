// Runs a program one instruction at a time, and writes the address of each to standard output.
// From those the tests make the branch stacks that a processor would have recorded.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

// step_through START STEPS PROGRAM [ARGUMENT...]: begins at the hex address START.
int main(int count, char** words) {
  if (count < 4) return 2;
  const uint64_t start = strtoull(words[1], NULL, 16);
  const pid_t child = fork();
  if (child == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0) execv(words[3], words + 3);
    _exit(1);
  }
  int status;
  if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status)) return 3;

  const long code = ptrace(PTRACE_PEEKTEXT, child, start, NULL);
  ptrace(PTRACE_POKETEXT, child, start, (code & ~0xffL) | 0xcc);
  ptrace(PTRACE_CONT, child, NULL, NULL);
  waitpid(child, &status, 0);
  ptrace(PTRACE_POKETEXT, child, start, code);
  struct user_regs_struct registers;
  ptrace(PTRACE_GETREGS, child, NULL, &registers);
  registers.rip = start;
  ptrace(PTRACE_SETREGS, child, NULL, &registers);

  for (long left = atol(words[2]); left > 0 && WIFSTOPPED(status); --left) {
    ptrace(PTRACE_GETREGS, child, NULL, &registers);
    fwrite(&registers.rip, sizeof registers.rip, 1, stdout);
    ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
    waitpid(child, &status, 0);
  }
  if (WIFSTOPPED(status)) kill(child, SIGKILL);
  return 0;
}
