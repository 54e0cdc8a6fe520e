#include "read/histogram/address_list.h"

namespace proflens {

extern const Format iprofile_counts_format{
    "iprofile-counts", [](Input& input) { return detect_address_list(input, AddressList::counts); },
    [](Input& input, const ReadContext& context) -> AnyProfile {
      return address_list_profile(input, AddressList::counts, context);
    },
    true};

}  // namespace proflens
