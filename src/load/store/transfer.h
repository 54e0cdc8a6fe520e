// How proflens reads a store without linking DuckDB. It starts `proflens-fleet send` with a request
// on standard input, and gets answers through a pipe:
//
//   request  ->
//            <-  profile, profile, ..., end     or, at any point, a failure
//
// Each begins with a greeting that names the build, and a profile is its tables as they lie in
// memory. This is no stored format; both ends must come from one build.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "io/file.h"
#include "io/output.h"
#include "load/store/store.h"
#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

struct StoreRequest {
  StoreQuery query;
  ReadOptions read_options;
  bool each_profile = false;  // else their sum
};

void send_request(Output& out, StoreRequest request);
StoreRequest receive_request(const File& from);

void send_profile(Output& out, Profile profile, Diagnostics& diagnostics);
void send_end(Output& out);
void send_failure(Output& out, std::string message, bool is_usage_error);
// Nothing at the end. Throws a failure that was sent.
std::optional<Profile> receive_profile(const File& pipe, Diagnostics& diagnostics);

}  // namespace proflens
