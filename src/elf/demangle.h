#pragma once

#include <string>
#include <string_view>

namespace proflens {

// The C++, Rust, OCaml or Java name for a linker's name, or the name itself if it is none of these.
// Java's always have their parameters.
std::string demangle(std::string_view name, bool with_parameters = false);

// Only "Ljava/lang/String;equals(Ljava/lang/Object;)Z", which a JVM's agent writes, is changed.
std::string demangle_java(std::string_view name);

// Removes one of Java's type descriptors, such as "[I", and appends its name. False if there is
// none.
bool take_java_type(std::string_view& descriptors, std::string& text);

// Whether `typed` is a C++ function's name with its parameters, as c++filt and newer perf print it.
// `system_name` tells overloads apart, and may be empty.
bool is_name_with_parameters(std::string_view typed, std::string_view name,
                             std::string_view system_name);

}  // namespace proflens
