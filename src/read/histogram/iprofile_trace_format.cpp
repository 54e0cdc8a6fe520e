#include "read/histogram/address_list.h"

namespace proflens {

extern const Format iprofile_trace_format{
    "iprofile-trace", [](Input& input) { return detect_address_list(input, AddressList::trace); },
    [](Input& input, const ReadContext& context) -> AnyProfile {
      return address_list_profile(input, AddressList::trace, context);
    },
    true};

}  // namespace proflens
