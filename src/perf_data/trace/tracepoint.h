// A tracepoint's sample has raw bytes, and its format says which fields lie in them and how the
// kernel would print those:
//
//   field:int pid;  offset:8;  size:4;  signed:1;
//   print fmt: "pid=%d state=%s", REC->pid, __print_symbolic(REC->state, { 0, "idle" })
//
// libtraceevent parses and evaluates that C. It trusts both format and sample, so this checks them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perf_data/trace/tracing_data.h"

namespace proflens {

struct TraceField {
  std::string name;
  size_t offset = 0;
  size_t size = 0;
  bool is_signed = false;
  bool is_pointer = false;
  bool is_array = false;
  bool is_text = false;
  bool is_dynamic = false;   // its four bytes tell where its content lies, and how long that is
  bool is_relative = false;  // from its own end
};

// A number, or else text.
struct TraceValue {
  std::optional<int64_t> number;
  std::string text;
};

struct KernelFunction {
  std::string_view name;
  uint64_t start = 0;
};
using FindKernelFunction = std::function<std::optional<KernelFunction>(uint64_t address)>;

// For one thread at a time.
class Tracepoint {
 public:
  // Null if the recording lacks the event's format. Throws if that is damaged.
  static std::unique_ptr<Tracepoint> of(const PerfHeader& header, const TracingData& data,
                                        const PerfEvent& event, FindKernelFunction find = nullptr);
  ~Tracepoint();

  // Without those that all tracepoints have, such as common_pid.
  std::span<const TraceField> fields() const { return fields_; }
  // Of either kind; null if there is none.
  const TraceField* field(std::string_view name) const;

  // All these throw if the sample lacks the bytes of a field.
  TraceValue value(const TraceField& field, std::string_view raw) const;
  // As the kernel prints it. If that takes what only the kernel has, then as plain_text().
  std::string text(std::string_view raw);
  // NAME=VALUE for each field.
  std::string plain_text(std::string_view raw) const;

 private:
  struct Library;

  Tracepoint(const PerfHeader& header, const PerfEvent& event);
  std::string_view content(const TraceField& field, std::string_view raw) const;

  std::string file_;
  std::string name_;
  std::endian order_;
  std::vector<TraceField> common_fields_;
  std::vector<TraceField> fields_;
  std::unique_ptr<Library> library_;
};

}  // namespace proflens
