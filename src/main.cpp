#include "cli/dispatch.h"

int main(int argc, char** argv) { return proflens::run_program({argv, argv + argc}); }
