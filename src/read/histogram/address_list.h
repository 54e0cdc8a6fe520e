// iprofile's two inputs: lines "ADDRESS COUNT", or a trace with one address a line.
#pragma once

#include <optional>

#include "io/input.h"
#include "read/format.h"
#include "symbolize/histogram.h"

namespace proflens {

enum class AddressList : uint8_t { counts, trace };

// `base` is where the text was at run time, if not where it was linked.
Histogram read_address_list(Input& input, AddressList kind, ProgramText text,
                            std::optional<uint64_t> base, Histogram::Detail detail);

Match detect_address_list(Input& input, AddressList kind);
Profile address_list_profile(Input& input, AddressList kind, const ReadContext& context);

}  // namespace proflens
