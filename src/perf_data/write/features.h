// What a written recording says about itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "perf_data/header.h"
#include "perf_data/write/record_encoder.h"

namespace proflens {

using FeatureSet = std::map<Feature, std::string>;
using BuildIdTable = std::map<std::string, RecordedBuildId>;  // by path

// Of this machine, the events and the command that records them.
FeatureSet describing_features(std::span<const DescribedEvent> events,
                               const std::vector<std::string>& command_line,
                               std::string_view version);
std::string build_id_feature(const BuildIdTable& build_ids);

}  // namespace proflens
