#include "model/frame_kind.h"

#include <gtest/gtest.h>

#include "model/profile_builder.h"
#include "query/frames.h"

namespace proflens {
namespace {

FrameKind kind_for(std::string_view name, const std::optional<Module>& module = {},
                   std::string_view file = "") {
  Profile profile;
  const FunctionId id =
      profile.functions.add({.name = profile.strings.intern(name),
                             .file = profile.strings.intern(file),
                             .module = module ? profile.modules.add(*module) : unknown_module});
  state_frame_kinds(profile);
  return profile.functions[id].kind;
}

TEST(FrameKind, FollowsTheModule) {
  EXPECT_EQ(kind_for("f", Module{.name = "app.solver"}), FrameKind::program);
  EXPECT_EQ(kind_for("f", Module{.name = "libc.so.6"}), FrameKind::library);
  EXPECT_EQ(kind_for("f", Module{.kind = ModuleKind::vdso}), FrameKind::library);
  EXPECT_EQ(kind_for("f", Module{.kind = ModuleKind::kernel_module}), FrameKind::kernel);
  EXPECT_EQ(kind_for("f", Module{.kind = ModuleKind::jit}), FrameKind::jit);
  EXPECT_EQ(kind_for("py::f:a.py", Module{.kind = ModuleKind::jit}), FrameKind::interpreted);
  EXPECT_EQ(kind_for("f", Module{.kind = ModuleKind::anonymous}), FrameKind::unknown);
}

TEST(FrameKind, WithoutAModuleFollowsTheMarkOrTheFile) {
  EXPECT_EQ(kind_for("f_[k]"), FrameKind::kernel);
  EXPECT_EQ(kind_for("f_[i]"), FrameKind::inlined);
  EXPECT_EQ(kind_for("f_[x]"), FrameKind::program);
  EXPECT_EQ(kind_for("f", {}, "file:///app/main.js"), FrameKind::interpreted);
  EXPECT_EQ(kind_for("f", {}, "main.c"), FrameKind::program);
  EXPECT_EQ(kind_for("[unknown]"), FrameKind::unknown);
}

TEST(FrameKind, WhatAReaderStatedStaysAndInliningIsOfTheFrame) {
  Profile profile;
  ProfileBuilder builder(profile);
  const Frame frame{
      builder.function({.name = profile.strings.intern("f"), .kind = FrameKind::jit})};
  const LocationId location = builder.location({}, std::array{frame, frame});
  state_frame_kinds(profile);
  const FrameView frames(profile);
  std::vector<FrameKind> kinds;
  frames.for_each(location, [&](FrameId id) { kinds.push_back(frames.kind(id)); });
  EXPECT_EQ(kinds, (std::vector{FrameKind::inlined, FrameKind::jit}));
}

}  // namespace
}  // namespace proflens
