// The text of OProfile's opreport: by symbol (also with --details or --callgraph) or by image.
// Only rows at the left margin count. Those indented below one split it by address or by image, or
// are its callers and callees.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "io/line_reader.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/text/opreport/header.h"
#include "read/text/opreport/layout.h"

namespace proflens {
namespace {

bool is_opreport_kernel(std::string_view image) {
  return image.starts_with("vmlinux") || image == "kallsyms" || image == "no-vmlinux" ||
         image.ends_with(".ko") || contains(image, ".ko.");
}

// Newer versions repeat the image's path or range where older ones say so.
bool lacks_opreport_symbol(std::string_view symbol) {
  return symbol.empty() || symbol == "(no symbols)" || symbol.starts_with('/') ||
         symbol.starts_with("anonymous ") || (symbol.ends_with(')') && contains(symbol, " (tgid:"));
}

size_t opreport_width(std::string_view text) {
  constexpr size_t tab_stop = 8;
  size_t width = 0;
  for (const char letter : text) width += letter == '\t' ? tab_stop - width % tab_stop : 1;
  return width;
}

// A listing that was cut short still gives its total away, in its percentages.
class OpreportTotal {
 public:
  void add(const OpreportCount& count) {
    add_weight(listed_, count.samples);
    percent_ += count.percent;
    ++rows_;
    if (count.samples > largest_.samples) largest_ = count;
  }

  Weight value() const {
    const double rounding =
        static_cast<double>(rows_) * std::pow(10.0, -static_cast<double>(largest_.decimals));
    if (largest_.percent <= 0 || percent_ + rounding >= 100) return listed_;
    const double whole = static_cast<double>(largest_.samples) * 100 / largest_.percent;
    const bool agrees = std::abs(static_cast<double>(listed_) * 100 / whole - percent_) <= rounding;
    return agrees && whole < 0x1p62 ? std::max<Weight>(listed_, std::llround(whole)) : listed_;
  }

 private:
  Weight listed_ = 0;
  double percent_ = 0;
  size_t rows_ = 0;
  OpreportCount largest_;
};

class OpreportReader {
 public:
  OpreportReader(Input& input, const ReadContext& context)
      : file_(input.name()), context_(context), lines_(input) {}

  FlatProfile read() && {
    read_header();
    while (const auto line = lines_.next()) read_line(*line);
    for (const OpreportTotal& total : totals_) add_weight(flat_profile_.total, total.value());
    // A call is listed at both of its ends, unless one of them was cut off.
    calls_from_.merge(calls_to_);
    for (const auto& [ends, weight] : calls_from_) {
      flat_profile_.calls.push_back({ends.first, ends.second, weight});
    }
    flat_profile_.has_calls = !flat_profile_.calls.empty();
    flat_profile_.has_self = true;
    return std::move(flat_profile_);
  }

 private:
  void read_header() {
    std::vector<OpreportEvent> events;
    while (const auto line = lines_.next()) {
      // Else it would pass for a title, and an event or the names of the columns would be lost.
      if (const std::string lowered = lower_case(*line);
          has_paste_marks(*line) &&
          (contains(lowered, "counted") || contains(lowered, "samples"))) {
        throw lines_.error("this line of the header cannot be read");
      }
      if (note_opreport_event(*line, events)) continue;
      const auto heading = parse_opreport_heading(*line);
      const auto layout = heading ? heading : infer_opreport_layout(*line);
      if (!layout) {
        if (contains(*line, "symbol name")) throw lines_.error("unknown column in this heading");
        continue;
      }
      layout_ = *layout;
      choice_ = choose_opreport_event(events, layout_.count_columns, file_, context_);
      flat_profile_.sample_type = {choice_.event.name, "count"};
      flat_profile_.period = choice_.event.period;
      totals_.resize(choice_.column_count);
      if (heading && layout_.has_symbols()) margin_ = position_of(*line);
      if (!heading) read_line(*line);
      return;
    }
    throw Error::in_file(file_, "the listing has neither column names nor rows");
  }

  // Symbol rows begin at the margin; the counts of image rows end at it.
  size_t position_of(std::string_view line) const {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    return opreport_width({line.begin(), layout_.has_symbols() ? first.begin() : first.end()});
  }

  bool is_indented(std::string_view row) {
    const size_t position = position_of(row);
    const auto tabs = std::ranges::count(row.substr(0, row.find_first_not_of(" \t")), '\t');
    if (!margin_) margin_ = position;
    if (!margin_tabs_) margin_tabs_ = tabs;
    // A count of images may be too long for its column. A tab indents by less, the further right
    // the whole listing was pasted.
    constexpr size_t widest_overhang = 4;
    const bool may_overhang = !layout_.has_symbols() && tabs <= *margin_tabs_;
    return position > *margin_ + (may_overhang ? widest_overhang : 0);
  }

  void read_line(std::string_view line) {
    const std::string_view text = trim(line);
    if (text.empty() || text == "...") return;
    if (!layout_.has_symbols() && text.ends_with('|')) {
      awaits_images_ = current_ != no_id<EntryId>;
      return;
    }
    if (text.find_first_not_of('-') == std::string_view::npos) {
      if (!layout_.has_symbols()) return;
      is_call_graph_ = true;
      current_ = no_id<EntryId>;
      callers_.clear();
      return;
    }
    const bool is_nested = is_indented(line);
    if (std::exchange(awaits_images_, false) && !is_nested)
      throw lines_.error("the images of a program must be indented");
    if (is_nested && layout_.has_symbols() && !is_call_graph_) {
      if (is_opreport_detail(line, layout_)) return;
      throw lines_.error("an indented line must be an address and its figures");
    }
    const std::string_view expected = split_opreport_row(line, layout_, row_);
    if (!expected.empty()) throw lines_.error(fmt::format("not a row: expected {}", expected));
    if (!is_nested) {
      add_row();
    } else if (is_call_graph_) {
      add_call();
    } else {
      add_image_of_program();
    }
  }

  Weight row_weight() const {
    Weight weight = 0;
    for (size_t at = 0; at < choice_.column_count; ++at) {
      add_weight(weight, row_.counts[choice_.first_column + at].samples);
    }
    return weight;
  }

  void add_row() {
    if (is_call_graph_ && row_.symbol.ends_with(" [self]")) {
      throw lines_.error("the callers and callees in a call graph must be indented");
    }
    current_ = row_entry(row_.app);
    add_weight(flat_profile_.entries[current_].self, row_weight());
    for (size_t at = 0; at < totals_.size(); ++at) {
      totals_[at].add(row_.counts[choice_.first_column + at]);
    }
    for (const auto& [caller, weight] : callers_)
      add_weight(calls_from_[{caller, current_}], weight);
    callers_.clear();
    if (!layout_.has_symbols()) unsplit_ = row_weight();
  }

  void add_call() {
    if (row_.symbol.ends_with(" [self]")) return;
    const EntryId other = row_entry(row_.app);
    if (current_ == no_id<EntryId>) {
      callers_.emplace_back(other, row_weight());
    } else {
      add_weight(calls_to_[{current_, other}], row_weight());
    }
  }

  void add_image_of_program() {
    const Weight weight = row_weight();
    if (weight > unsplit_ || current_ == no_id<EntryId>) {
      throw lines_.error("the images of a program have more samples than the program");
    }
    unsplit_ -= weight;
    flat_profile_.entries[current_].self -= weight;
    const EntryId image = row_entry(flat_profile_.strings[flat_profile_.entries[current_].module]);
    add_weight(flat_profile_.entries[image].self, weight);
  }

  StringId intern_name(std::string_view name) {
    if (name.size() > limits::name_bytes) throw lines_.error(name_too_long());
    return name.empty() ? StringId{} : flat_profile_.strings.intern(name);
  }

  EntryId row_entry(std::string_view app_path) {
    const std::string_view app = base_name(app_path);
    const std::string_view image = row_.image.empty() ? app : base_name(row_.image);
    FlatEntry entry{.file = intern_name(row_.file),
                    .module = intern_name(image),
                    .line = row_.line,
                    .address = row_.address,
                    .in_kernel = is_opreport_kernel(image) || is_opreport_kernel(app)};
    if (app != image) entry.program = intern_name(app);
    if (image.empty() || !lacks_opreport_symbol(row_.symbol)) {
      entry.name = intern_name(row_.symbol);
    } else {
      entry.name = intern_name(placeholder_name(image));
    }
    const auto [found, is_new] =
        known_.try_emplace({index_of(entry.name) << 32 | index_of(entry.file),
                            index_of(entry.module) << 32 | index_of(entry.program),
                            entry.address ^ uint64_t{entry.line} << 32});
    if (is_new) found->second = flat_profile_.entries.add(entry);
    return found->second;
  }

  const std::string& file_;
  const ReadContext& context_;
  LineReader lines_;
  OpreportLayout layout_;
  OpreportChoice choice_;
  std::optional<size_t> margin_;
  std::optional<ptrdiff_t> margin_tabs_;  // before the first row
  bool is_call_graph_ = false;
  bool awaits_images_ = false;  // below the heading of a program's own table

  OpreportRow row_;
  EntryId current_ = no_id<EntryId>;  // the last row at the margin
  Weight unsplit_ = 0;                // of its weight
  std::vector<std::pair<EntryId, Weight>> callers_;
  std::map<std::pair<EntryId, EntryId>, Weight> calls_from_;  // as listed above the callee
  std::map<std::pair<EntryId, EntryId>, Weight> calls_to_;    // as listed below the caller

  FlatProfile flat_profile_;
  std::vector<OpreportTotal> totals_;
  HashMap<std::array<uint64_t, 3>, EntryId> known_;
};

Match detect_opreport(Input& input) {
  const std::vector<std::string_view> lines = head_lines(input);
  std::vector<OpreportEvent> events;
  size_t rows = 0;
  for (const std::string_view line : lines) {
    if (parse_opreport_heading(line) || note_opreport_event(line, events)) return Match::likely;
    if (infer_opreport_layout(line)) ++rows;
  }
  return rows * 2 > lines.size() ? Match::likely : Match::no;
}

AnyProfile read_opreport(Input& input, const ReadContext& context) {
  return OpreportReader(input, context).read();
}

}  // namespace

extern const Format opreport_format{"opreport", detect_opreport, read_opreport};

}  // namespace proflens
