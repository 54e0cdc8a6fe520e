// A bundle is a tar archive. Its member `proflens-bundle` is text: the line "proflens bundle 1",
// then lines of a key, a tab and a value, which is mostly another member's name. docs/pack.md lists
// the keys. Whatever would make an older reader misread a bundle needs a new version.
#pragma once

#include <string_view>

namespace proflens::bundle_layout {

inline constexpr std::string_view index_name = "proflens-bundle";
inline constexpr std::string_view heading = "proflens bundle ";
inline constexpr int version = 1;

inline constexpr std::string_view recording = "recording";
// These are followed by a name or path.
inline constexpr std::string_view recording_part = "recording-part ";
inline constexpr std::string_view named_binary = "named-binary ";
inline constexpr std::string_view named_map = "named-map ";
// These have plain values.
inline constexpr std::string_view input_format = "input-format";
inline constexpr std::string_view text_base = "text-base";

}  // namespace proflens::bundle_layout
