// The source and instructions that a page carries, as `annotate` gives them.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "query/call_tree/path_profile.h"
#include "views/annotate/annotation.h"

namespace proflens {

struct PageCode {
  size_t series = 0;
  FunctionKeyId function_key{};
  FunctionKeyId host{};  // the function itself, or else the one that it was inlined into
  std::vector<FunctionKeyId> inlined_in_host;  // all that have samples there
  Annotation annotation;
};

// For each series, that of the `count` functions with the most samples in their own code, and of
// the hottest functions that were inlined into them. Changes the profile's chosen sample type.
std::vector<PageCode> hottest_code(Profile& profile, const PathProfile& paths,
                                   BinaryStore& binaries, const AnnotationOptions& options,
                                   size_t count, unsigned jobs);

// A Code of web/src/state/types.js. `routine_of` gives a function's number on the page.
nlohmann::ordered_json page_code_json(const PageCode& code,
                                      const std::function<size_t(FunctionKeyId)>& routine_of);

}  // namespace proflens
