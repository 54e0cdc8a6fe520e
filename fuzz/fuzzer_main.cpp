// libFuzzer's entry points. PROFLENS_FUZZ_TARGET names the target; without it, all are listed.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "sandbox.h"

namespace {

proflens::fuzz::Target chosen_target() {
  const proflens::fuzz::Targets targets = proflens::fuzz::all_targets();
  if (const char* name = std::getenv("PROFLENS_FUZZ_TARGET")) return targets.at(name);
  for (const auto& [name, target] : targets) std::puts(name.c_str());
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const proflens::fuzz::Target target = chosen_target();
  static const proflens::fuzz::Sandbox sandbox;
  sandbox.run(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
