#include "inlines.h"

#define TIMES_8(step) step step step step step step step step

// --gc-sections drops it, and leaves its debug data at addresses that overlap real code.
void never_called() { TIMES_8(TIMES_8(TIMES_8(sink = sink * 3 + 1;))) }

long other_unit(long rounds) {
  if (rounds < 0) return shapes::shared_copy(-rounds);
  return shapes::churn(rounds % 1000) + shapes::churn(rounds % 77);
}
