#pragma once

#include <array>
#include <vector>

#include "model/otlp_fields.h"
#include "read/otlp/message.h"
#include "read/sample_stream.h"

namespace proflens::otlp {

// The tables that the profiles of one message share. An entry is decoded when it is first named.
class Dictionary {
 public:
  Dictionary(const SplitMessage& tables, SampleStream& stream);

  size_t size_of(dictionary::Field table) const { return tables_[table].size(); }
  std::string_view text(uint64_t index) const { return entry(dictionary::strings, index); }
  const Label& attribute(uint64_t index);
  // As a resource or a scope has them.
  Label label_of(const SplitMessage& pair);
  SplitMessage link(uint64_t index) const { return SplitMessage(entry(dictionary::links, index)); }
  StackId stack(uint64_t index);

 private:
  std::string_view entry(dictionary::Field table, uint64_t index) const;
  StringId string(uint64_t index);
  std::string text_of(const SplitMessage& value, bool is_in_array) const;
  Label with_value(Label label, const SplitMessage& value);
  std::string_view attribute_among(const std::vector<uint64_t>& indexes, std::string_view key);
  Mapping mapping(uint64_t index);
  Frame frame_of(const SplitMessage& line, ModuleId module, FrameKind kind);
  LocationId location(uint64_t index);

  SampleStream& stream_;
  std::array<std::vector<std::string_view>, dictionary::stacks + 1> tables_;
  HashMap<uint64_t, Label> attributes_;
  HashMap<uint64_t, Mapping> mappings_;
  HashMap<uint64_t, LocationId> locations_;
  HashMap<uint64_t, StackId> stacks_;
};

}  // namespace proflens::otlp
