#include "base/heap.h"
#include "cli/dispatch.h"

int main(int argc, char** argv) {
  proflens::tune_heap();
  return proflens::run_program({argv, argv + argc});
}
