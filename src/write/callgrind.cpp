#include "write/callgrind.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "model/sample_type.h"

namespace proflens {
namespace {

// The format gives a name once, "(7) name", and after that only its number.
class CallgrindNames {
 public:
  explicit CallgrindNames(const StringPool& strings)
      : strings_(strings), numbers_(strings.size()) {}

  std::string operator()(StringId id) {
    if (numbers_[id] != 0) return fmt::format("({})", numbers_[id]);
    numbers_[id] = ++count_;
    const std::string_view name = trim(strings_[id]);
    return fmt::format("({}) {}", count_, name.empty() ? "???" : printable(name));
  }

 private:
  const StringPool& strings_;
  // In the order written, since string ids depend on what else was read. 0 for none yet.
  IdVector<StringId, uint32_t> numbers_;
  uint32_t count_ = 0;
};

// As after --short-names. A reader joins them, and the calls of one may be inside another's.
bool has_equal_entries(const FlatProfile& flat_profile) {
  HashSet<std::array<StringId, 3>> seen;
  return std::ranges::any_of(flat_profile.entries, [&](const FlatEntry& entry) {
    return entry.line == 0 && !seen.insert({entry.name, entry.file, entry.module}).second;
  });
}

void write_callgrind_header(Output& out, const FlatProfile& flat_profile) {
  const SampleType& sample_type = flat_profile.sample_type;
  std::string event = sample_type.name.empty() ? "cost" : sample_type.name;
  std::ranges::replace_if(event, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  out.write("# callgrind format\nversion: 1\ncreator: proflens\npositions: line\n");
  if (flat_profile.has_nested_calls || has_equal_entries(flat_profile))
    out.print("desc: {}\n", nested_calls_description);
  out.print("event: {} : {} ({})\n", event, printable(sample_type.name),
            printable(scaled_unit_text(sample_type)));
  out.print("events: {}\nsummary: {}\n", event, flat_profile.total);
}

}  // namespace

void write_callgrind(Output& out, const FlatProfile& flat_profile) {
  if (!flat_profile.has_self)
    throw Error::in_file(flat_profile.file, "callgrind files need self weights");
  if (std::ranges::any_of(flat_profile.entries, [](const auto& entry) { return entry.self < 0; }) ||
      std::ranges::any_of(flat_profile.calls, [](const auto& call) { return call.weight < 0; })) {
    throw Error::in_file(flat_profile.file, "callgrind files cannot hold negative weights");
  }
  std::vector<FlatCall> calls = flat_profile.calls;
  std::ranges::stable_sort(calls, {}, &FlatCall::caller);

  write_callgrind_header(out, flat_profile);
  CallgrindNames modules(flat_profile.strings);
  CallgrindNames files(flat_profile.strings);
  CallgrindNames functions(flat_profile.strings);
  for (const EntryId id : flat_profile.entries.ids()) {
    const FlatEntry& entry = flat_profile.entries[id];
    const auto own_calls = std::ranges::equal_range(calls, id, {}, &FlatCall::caller);
    if (entry.self == 0 && own_calls.empty()) continue;
    out.print("\nob={}\nfl={}\nfn={}\n{} {}\n", modules(entry.module), files(entry.file),
              functions(entry.name), entry.line, entry.self);
    for (const FlatCall& call : own_calls) {
      const FlatEntry& callee = flat_profile.entries[call.callee];
      out.print("cob={}\ncfi={}\ncfn={}\ncalls=1 {}\n{} {}\n", modules(callee.module),
                files(callee.file), functions(callee.name), callee.line, entry.line, call.weight);
    }
  }
}

}  // namespace proflens
