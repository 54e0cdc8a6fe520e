#pragma once

#include <string>
#include <string_view>

namespace proflens {

// Without return type, template arguments and parameters: "std::vector<int>::at(long) const" gives
// "std::vector::at". Brackets that are part of a name stay: "(anonymous namespace)::f",
// "operator<<", "runtime.(*bmap).overflow", "<Vec as Drop>::drop", "Thread.<init>".
std::string short_name(std::string_view name);

// Whether it stands for code that has no symbol: "[libc.so.6]", "[unknown]" or "0x4005d0".
bool is_placeholder_name(std::string_view name);

}  // namespace proflens
