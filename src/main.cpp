#include <malloc.h>

#include "cli/dispatch.h"

int main(int argc, char** argv) {
  // Touching fresh pages costs more than most of our work on them, so freed memory is kept.
  constexpr int largest_reused_block = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_reused_block);
  mallopt(M_TRIM_THRESHOLD, 8 * largest_reused_block);
  return proflens::run_program({argv, argv + argc});
}
