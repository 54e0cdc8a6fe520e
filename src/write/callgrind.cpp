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
      : strings_(strings), written_(strings.size()) {}

  std::string operator()(StringId id) {
    std::string number = fmt::format("({})", index_of(id) + 1);
    if (std::exchange(written_[id], 1) != 0) return number;
    const std::string_view name = trim(strings_[id]);
    return number + ' ' + (name.empty() ? "???" : printable(name));
  }

 private:
  const StringPool& strings_;
  IdVector<StringId, uint8_t> written_;
};

void write_callgrind_header(Output& out, const Summary& summary) {
  const Measure& measure = summary.measure;
  std::string event = measure.name.empty() ? "cost" : measure.name;
  std::ranges::replace_if(event, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  out.write("# callgrind format\nversion: 1\ncreator: proflens\npositions: line\n");
  if (summary.has_nested_calls) out.print("desc: {}\n", nested_calls_description);
  out.print("event: {} : {} ({})\n", event, printable(measure.name),
            printable(scaled_unit_text(measure)));
  out.print("events: {}\nsummary: {}\n", event, summary.total);
}

}  // namespace

void write_callgrind(Output& out, const Summary& summary) {
  if (!summary.has_self) throw Error::in_file(summary.file, "callgrind files need self weights");
  if (std::ranges::any_of(summary.entries, [](const auto& entry) { return entry.self < 0; }) ||
      std::ranges::any_of(summary.calls, [](const auto& call) { return call.weight < 0; })) {
    throw Error::in_file(summary.file, "callgrind files cannot hold negative weights");
  }
  std::vector<SummaryCall> calls = summary.calls;
  std::ranges::stable_sort(calls, {}, &SummaryCall::caller);

  write_callgrind_header(out, summary);
  CallgrindNames modules(summary.strings);
  CallgrindNames files(summary.strings);
  CallgrindNames functions(summary.strings);
  for (const EntryId id : summary.entries.ids()) {
    const SummaryEntry& entry = summary.entries[id];
    const auto own_calls = std::ranges::equal_range(calls, id, {}, &SummaryCall::caller);
    if (entry.self == 0 && own_calls.empty()) continue;
    out.print("\nob={}\nfl={}\nfn={}\n{} {}\n", modules(entry.module), files(entry.file),
              functions(entry.name), entry.line, entry.self);
    for (const SummaryCall& call : own_calls) {
      const SummaryEntry& callee = summary.entries[call.callee];
      out.print("cob={}\ncfi={}\ncfn={}\ncalls=1 {}\n{} {}\n", modules(callee.module),
                files(callee.file), functions(callee.name), callee.line, entry.line, call.weight);
    }
  }
}

}  // namespace proflens
