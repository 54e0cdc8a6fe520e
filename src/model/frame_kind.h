// What kind of code a frame is. Few formats say so, and each in a way of its own, so it is settled
// here, once, when a profile is loaded. Views read Function::kind or FrameView::kind().
#pragma once

#include <cstdint>
#include <string_view>

namespace proflens {

struct FlatProfile;
struct Module;
struct Profile;

enum class FrameKind : uint8_t { program, library, kernel, jit, interpreted, inlined, unknown };

std::string_view name_of(FrameKind kind);

// Gives a kind to each function whose reader stated none. Stored formats need not keep kinds,
// since they keep what these are derived from.
void state_frame_kinds(Profile& profile);
// A listing knows only FlatEntry::in_kernel.
void state_frame_kinds(FlatProfile& listing);

FrameKind kind_of_code_in(const Module& module);
// Folded stacks end a name with a mark of its kind, as in "schedule_[k]".
std::string_view without_kind_mark(std::string_view name);

}  // namespace proflens
