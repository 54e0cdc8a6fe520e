#pragma once

#include <string>
#include <string_view>

namespace proflens {

// What the halves of a hybrid CPU's event share: "cpu_core/cycles/P" gives "cycles:P".
std::string event_family(std::string_view name);
// "cycles" from "cycles:ppp", "cycles/period=1000/" or "cycles,period=1000".
std::string_view without_event_modifiers(std::string_view name);

}  // namespace proflens
