// `record --store`: recordings that go into a fleet store, once or at intervals.
#pragma once

#include "apps/proflens/record/record_flags.h"
#include "apps/proflens/record/record_session.h"

namespace proflens {

// Returns the exit code. A recording that the store does not take is kept, and named.
int record_to_store(const RecordRequest& request, RecordSession& session);

}  // namespace proflens
