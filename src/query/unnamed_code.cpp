#include "query/unnamed_code.h"

namespace proflens {

void merge_unnamed_functions(Profile& profile) {
  for (Function& function : profile.functions) {
    const std::string_view module = module_of_unnamed_function(profile.strings[function.name]);
    if (module.empty()) continue;
    function = {.name = profile.strings.intern(placeholder_name(module)),
                .module = function.module,
                .resolved = false,
                .kind = function.kind};
  }
}

}  // namespace proflens
