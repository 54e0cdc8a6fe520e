#pragma once

#include <string>
#include <string_view>

namespace proflens::jfr {

// "java.util.Map$Entry" for "java/util/Map$Entry", and "byte[]" for "[B". A lambda or another
// hidden class loses the numbers that change from run to run.
std::string class_name(std::string_view internal);
// "java/util/Map.java" for "java.util.Map$Entry". JFR does not record the real one.
std::string source_file_of(std::string_view class_name);
// "(int, String[])" for "(I[Ljava/lang/String;)V".
std::string parameter_list(std::string_view descriptor);

}  // namespace proflens::jfr
