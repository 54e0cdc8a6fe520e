#pragma once

#include <array>
#include <vector>

#include "read/jfr/chunk.h"
#include "read/sample_stream.h"

namespace proflens::jfr {

// Turns one chunk's stack traces into stacks, each when an event first names it.
class ChunkStacks {
 public:
  ChunkStacks(const Chunk& chunk, SampleStream& stream);

  StackId of(const FieldValues& event, size_t field);

 private:
  enum class FrameType : uint8_t { interpreted, compiled, inlined, native, cpp, kernel };
  enum class RunId : uint32_t {};
  // A frame, with the calls that were inlined into it.
  struct Run {
    Frame frame;
    RunId inner = no_id<RunId>;
    bool is_inlined = false;
    LocationId location = no_id<LocationId>;
  };
  struct FrameFields {
    size_t method;
    size_t line;
    size_t type;
  };

  StackId read_trace(const FieldValues& trace);
  RunId run_of(const FrameFields& fields, RunId inner);
  FrameType type_of(size_t field);
  FunctionId function_of(size_t field, FrameType type);
  Function describe(const FieldValues& method, FrameType type);
  LocationId location_of(RunId id);

  const Chunk& chunk_;
  SampleStream& stream_;
  bool keeps_lines_;
  // All by their keys.
  HashMap<uint64_t, StackId> stacks_;
  HashMap<uint64_t, FunctionId> functions_;
  HashMap<uint64_t, FrameType> frame_types_;
  HashMap<std::array<uint64_t, 3>, RunId> run_ids_;
  IdVector<RunId, Run> runs_;
  FieldValues frame_;
  std::vector<LocationId> chain_;
  std::vector<Frame> frames_;
};

}  // namespace proflens::jfr
