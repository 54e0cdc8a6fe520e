#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "model/profile.h"

namespace proflens {

// Adds to a profile and merges what is equal. It knows only what was added through it.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Profile& profile);
  ~ProfileBuilder();

  // Add all sample types before the first row.
  SampleTypeId add_sample_type(SampleType sample_type);
  // Modules are equal when their build ids are, or without those their paths and names.
  ModuleId module(const Module& module);
  MappingId mapping(const Mapping& mapping);
  FunctionId function(const Function& function);
  // With no frames, the symbolizer finds them from the mapping and address.
  LocationId location(const Location& location, std::span<const Frame> frames = {});
  // For formats that have names and no addresses.
  LocationId named_location(std::string_view function_name, std::string_view file = {},
                            uint32_t line = 0);
  LabelSetId labels(std::vector<Label> labels);
  ContextId context(const Context& context);
  // One weight per sample type.
  RowId add_row(StackId stack, ContextId context, std::span<const Weight> weights,
                uint64_t time = 0);

 private:
  struct Indexes;
  Profile& profile_;
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace proflens
