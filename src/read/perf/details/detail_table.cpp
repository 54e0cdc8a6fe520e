#include "read/perf/details/detail_table.h"

#include <bit>

#include "base/cursor.h"
#include "elf/demangle.h"
#include "model/profile_builder.h"
#include "read/perf/details/trace_reader.h"

namespace proflens {
namespace {

RawDetails details_in_key(std::string_view key) {
  std::array<char, sizeof(RawDetails::Fixed)> fixed{};
  const size_t zeros = static_cast<uint8_t>(key.front());
  key.remove_prefix(1 + key.copy(fixed.data() + zeros, fixed.size() - zeros, 1));
  RawDetails details{.fixed = std::bit_cast<RawDetails::Fixed>(fixed)};
  details.branches = key.substr(0, details.fixed.branch_count * sizeof(Branch));
  details.trace = key.substr(details.branches.size());
  return details;
}

void add_listed_branches(std::string_view bytes, const IdVector<LocationId, LocationId>& new_ids,
                         std::vector<Branch>& branches) {
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(Branch))) {
    Branch branch;
    std::memcpy(static_cast<void*>(&branch), bytes.data(), sizeof branch);
    branches.push_back({new_ids[branch.source], new_ids[branch.target], branch.flags});
  }
}

}  // namespace

// Only memory accesses fill the start of the fixed part. So a key has the count of the zeros there
// in their place, which halves a tracepoint's.
void DetailTable::append_key(const RawDetails& details, std::string& key) {
  static_assert(std::has_unique_object_representations_v<RawDetails::Fixed>);
  const std::string_view fixed(reinterpret_cast<const char*>(&details.fixed), sizeof details.fixed);
  size_t zeros = 0;
  while (zeros < fixed.size() && load<uint64_t>(&fixed[zeros], std::endian::native) == 0)
    zeros += sizeof(uint64_t);
  key += static_cast<char>(zeros);
  key.append(fixed.substr(zeros)).append(details.branches).append(details.trace);
}

uint32_t DetailTable::number_of(std::string_view key) {
  Shard& shard = shards_[shard_of(Hash{}(key))];
  const std::scoped_lock lock(shard.mutex);
  auto entry = shard.numbers.find(key);
  if (entry == shard.numbers.end()) {
    const std::string_view kept(shard.keys.copy<char>(key).data(), key.size());
    entry = shard.numbers.emplace(kept, ++count_).first;
  }
  return entry->second;
}

std::vector<RawDetails> DetailTable::details_of(std::span<const uint32_t> numbers) const {
  std::vector<std::string_view> keys(count_ + 1);
  for (const Shard& shard : shards_) {
    for (const auto& [key, number] : shard.numbers) keys[number] = key;
  }
  std::vector<RawDetails> details;
  details.reserve(numbers.size());
  for (const uint32_t number : numbers) details.push_back(details_in_key(keys[number]));
  return details;
}

std::vector<DetailTable::Entered> DetailTable::enter(std::span<const uint32_t> numbers,
                                                     const Sources& sources,
                                                     Profile& profile) const {
  const std::vector<RawDetails> all = details_of(numbers);
  const ReadOptions& read_options = sources.context.read_options;
  DetailTables& tables = profile.details;
  ProfileBuilder builder(profile);
  HashMap<const Symbol*, StringId> data_names{{nullptr, StringId{}}};
  // Where fields are only labels, two samples with the same labels are to be alike.
  const bool keeps_details =
      read_options.memory || read_options.trace_text || read_options.branches != BranchUse::none;
  std::vector<Entered> entered;
  entered.reserve(all.size());
  if (keeps_details) tables.of_samples.reserve(all.size() + 1);

  read_traces(all, sources, [&](const RawDetails& raw, const ReadTrace& trace) {
    std::vector<Label> labels;
    labels.reserve(trace.fields.size());
    for (const auto& [name, value] : trace.fields) {
      labels.push_back({.key = profile.strings.intern(name),
                        .text = profile.strings.intern(value.text),
                        .number = value.number.value_or(0)});
    }
    entered.push_back(
        {.labels = labels.empty() ? LabelSetId{} : builder.labels(std::move(labels))});
    if (!keeps_details) return;

    const RawDetails::Fixed& fixed = raw.fixed;
    const auto [name, is_new] = data_names.try_emplace(fixed.data_symbol);
    if (is_new) name->second = profile.strings.intern(demangle(fixed.data_symbol->name));
    entered.back().details =
        tables.of_samples.add({.access = fixed.access,
                               .data = {fixed.data_module, name->second, fixed.data_offset},
                               .trace = profile.strings.intern(trace.text),
                               .branch = fixed.branch,
                               .first_branch = static_cast<uint32_t>(tables.branches.size()),
                               .branch_count = fixed.branch_count});
    add_listed_branches(raw.branches, sources.new_locations, tables.branches);
  });
  return entered;
}

}  // namespace proflens
