// Which of JFR's events are samples, what each weighs, and under which name it is shown.
#pragma once

#include <array>
#include <string_view>

#include "model/waits.h"

namespace proflens::jfr {

enum class Weighing : uint8_t {
  one,
  execution,    // by the settings of whichever profiler wrote it
  cpu_samples,  // their number, times the sampling interval
  wall_samples,
  span,
  bytes,
  scaled_bytes,  // times its field "weight"
};

struct EventKind {
  std::string_view type;
  std::string_view event;
  Weighing weighing = Weighing::one;
  std::string_view field;
  WaitReason wait = WaitReason::none;  // `unknown` leaves the reason to the stack
  std::string_view waker;
};

inline constexpr std::string_view cpu_time_event = "cpu-time";
inline constexpr std::string_view cpu_event = "cpu";
inline constexpr std::string_view wall_event = "wall";
inline constexpr std::string_view allocation_event = "alloc";
// They measure the same allocations as jdk.ObjectAllocationSample, so the two are never added.
inline constexpr std::string_view tlab_event = "alloc-tlab";
inline constexpr std::string_view malloc_event = "malloc";
inline constexpr std::string_view leak_event = "leak";

// The first event that has samples is the default.
inline constexpr auto event_kinds = std::to_array<EventKind>({
    {"jdk.CPUTimeSample", cpu_time_event, Weighing::span, "samplingPeriod"},
    {"jdk.ExecutionSample", cpu_event, Weighing::execution},
    {"datadog.ExecutionSample", cpu_event, Weighing::cpu_samples, "weight"},
    {"profiler.WallClockSample", wall_event, Weighing::wall_samples, "samples"},
    {"datadog.MethodSample", wall_event, Weighing::wall_samples, "weight"},
    {"jdk.NativeMethodSample", "native"},
    {"jdk.ObjectAllocationSample", allocation_event, Weighing::bytes, "weight"},
    {"datadog.ObjectSample", allocation_event, Weighing::scaled_bytes, "size"},
    {"jdk.ObjectAllocationInNewTLAB", tlab_event, Weighing::bytes, "tlabSize"},
    {"jdk.ObjectAllocationOutsideTLAB", tlab_event, Weighing::bytes, "allocationSize"},
    {"profiler.LiveObject", "live", Weighing::bytes, "allocationSize"},
    {"datadog.HeapLiveObject", "live", Weighing::scaled_bytes, "size"},
    {"profiler.Malloc", malloc_event, Weighing::bytes, "size"},
    {"jdk.JavaMonitorEnter", "lock", Weighing::span, "duration", WaitReason::lock, "previousOwner"},
    {"profiler.NativeLock", "native-lock", Weighing::span, "duration"},
    {"jdk.ThreadPark", "park", Weighing::span, "duration", WaitReason::unknown},
    {"jdk.JavaMonitorWait", "wait", Weighing::span, "duration", WaitReason::unknown, "notifier"},
    {"jdk.ThreadSleep", "sleep", Weighing::span, "duration", WaitReason::sleep},
    {"jdk.SocketRead", "socket", Weighing::span, "duration", WaitReason::network},
    {"jdk.SocketWrite", "socket", Weighing::span, "duration", WaitReason::network},
    {"jdk.FileRead", "file", Weighing::span, "duration", WaitReason::disk},
    {"jdk.FileWrite", "file", Weighing::span, "duration", WaitReason::disk},
    {"jdk.FileForce", "file", Weighing::span, "duration", WaitReason::disk},
});

}  // namespace proflens::jfr
