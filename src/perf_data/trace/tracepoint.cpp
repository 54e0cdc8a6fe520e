#include "perf_data/trace/tracepoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "base/text.h"
#include "perf_data/trace/print_checks.h"
#include "perf_data/trace/print_grammar.h"

extern "C" {
#include <traceevent/event-parse.h>
}

namespace proflens {
namespace {

std::vector<TraceField> copied_fields(const tep_format_field* field) {
  std::vector<TraceField> fields;
  for (; field != nullptr; field = field->next) {
    const auto has = [&](tep_format_flags flag) { return (field->flags & flag) != 0; };
    fields.push_back({.name = field->name,
                      .offset = static_cast<size_t>(field->offset),
                      .size = static_cast<size_t>(field->size),
                      .is_signed = has(TEP_FIELD_IS_SIGNED),
                      .is_pointer = has(TEP_FIELD_IS_POINTER),
                      .is_array = has(TEP_FIELD_IS_ARRAY),
                      .is_text = has(TEP_FIELD_IS_STRING),
                      .is_dynamic = has(TEP_FIELD_IS_DYNAMIC),
                      .is_relative = has(TEP_FIELD_IS_RELATIVE)});
  }
  return fields;
}

// Of 1, 2, 4 or 8 bytes.
int64_t field_number(std::string_view bytes, bool is_signed, std::endian order) {
  uint64_t number = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    const char byte = bytes[order == std::endian::big ? at : bytes.size() - 1 - at];
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  const size_t unused = is_signed ? 64 - (8 * bytes.size()) : 0;
  return static_cast<int64_t>(number << unused) >> unused;
}

}  // namespace

struct Tracepoint::Library {
  // Any offset and length that pass the checks stay inside this, with 8 bytes an element.
  static constexpr size_t sample_bytes = 12 * max_trace_length;

  Library() { trace_seq_init(&output); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { trace_seq_destroy(&output); }

  // Null if not even the fields can be parsed.
  const tep_event* parse(const std::string& text, std::string_view system) const {
    static std::mutex tokenizer;  // the library has only one
    const std::scoped_lock lock(tokenizer);
    tep_set_loglevel(TEP_LOG_NONE);
    tep_event* event = nullptr;
    const tep_errno failure = tep_parse_format(handle.get(), &event, text.c_str(), text.size(),
                                               std::string(system).c_str());
    return failure == 0 ? event : nullptr;
  }

  // A line reads: 0xffffffff82000000 : "Start context switch"
  void add_constant_strings(std::string_view lines) const {
    for (std::string_view line : split(lines, '\n')) {
      const auto address = parse_integer<uint64_t>(take_word(line), 16);
      const size_t quote = line.find('"');
      if (!address || quote == std::string_view::npos || line.size() - quote < 5) continue;
      tep_register_print_string(handle.get(), std::string(line.substr(quote)).c_str(), *address);
    }
  }

  static char* name_function(void* self, unsigned long long* address, char** module) {
    auto& library = *static_cast<Library*>(self);
    const auto function = library.find_function(*address);
    if (!function) return nullptr;
    *address = function->start;
    *module = nullptr;
    return (library.function_name = function->name).data();
  }

  std::unique_ptr<tep_handle, decltype(&tep_free)> handle{tep_alloc(), tep_free};
  trace_seq output{};
  int id = 0;
  std::optional<std::vector<std::string>> lengths;  // nothing if it cannot print
  FindKernelFunction find_function;
  std::string function_name;
  std::unique_ptr<char, decltype(&std::free)> sample{
      static_cast<char*>(std::calloc(sample_bytes, 1)), std::free};
};

Tracepoint::Tracepoint(const PerfHeader& header, const PerfEvent& event)
    : file_(header.file),
      name_(printable(event.name)),
      order_(header.order),
      library_(std::make_unique<Library>()) {
  if (!library_->handle || !library_->sample) throw std::bad_alloc();
}

Tracepoint::~Tracepoint() = default;

std::unique_ptr<Tracepoint> Tracepoint::of(const PerfHeader& header, const TracingData& data,
                                           const PerfEvent& event, FindKernelFunction find) {
  const auto found = data.formats.find(event.attribute.config);
  if (!event.attribute.is_tracepoint() || found == data.formats.end()) return nullptr;
  const auto& [system, text, file_offset] = found->second;
  std::unique_ptr<Tracepoint> tracepoint(new Tracepoint(header, event));
  const auto damaged = [&, offset = file_offset](std::string_view fault) {
    return Error::at_offset(
        header.file, offset,
        fmt::format("the format of {} is damaged: {}", tracepoint->name_, fault));
  };

  constexpr std::string_view print_mark = "\nprint fmt:";
  const size_t mark = text.find(print_mark);
  if (mark == std::string_view::npos) throw damaged("it does not say how it is printed");
  if (const std::string fault = fault_in_field_lines(text.substr(0, mark)); !fault.empty())
    throw damaged(fault);
  if (!can_parse_print_format(text.substr(mark + print_mark.size())))
    throw damaged("its print format is not C");

  Library& library = *tracepoint->library_;
  tep_handle* handle = library.handle.get();
  const auto endian_of = [](std::endian order) {
    return order == std::endian::big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
  };
  tep_set_file_bigendian(handle, endian_of(header.order));
  tep_set_local_bigendian(handle, endian_of(std::endian::native));
  tep_set_long_size(handle, data.long_size);
  const size_t print_start = mark + print_mark.size();
  const bool is_printable = follows_print_grammar(text.substr(print_start), text.substr(0, mark));
  const tep_event* parsed = library.parse(
      is_printable ? std::string(text) : std::string(text.substr(0, print_start)) + " \"\"\n",
      system);
  if (parsed == nullptr) throw damaged("its fields cannot be read");
  tracepoint->common_fields_ = copied_fields(parsed->format.common_fields);
  tracepoint->fields_ = copied_fields(parsed->format.fields);
  const TraceField* type = tracepoint->field("common_type");
  if (type == nullptr || type->offset != 0 || type->size != 2)
    throw damaged("it does not begin with common_type");

  library.id = parsed->id;
  if (is_printable) library.lengths = lengths_for_printing(*parsed);
  if (find) {
    library.find_function = std::move(find);
    tep_set_function_resolver(handle, Library::name_function, &library);
    library.add_constant_strings(data.constant_strings);
  }
  return tracepoint;
}

const TraceField* Tracepoint::field(std::string_view name) const {
  for (const std::vector<TraceField>* list : {&common_fields_, &fields_}) {
    const auto found = std::ranges::find(*list, name, &TraceField::name);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

std::string_view Tracepoint::content(const TraceField& field, std::string_view raw) const {
  const auto part = [&](size_t offset, size_t size) {
    if (offset + size <= raw.size()) return raw.substr(offset, size);
    throw Error::in_file(
        file_, fmt::format("a sample of {} has {} bytes, and by its format the field {} ends at {}",
                           name_, raw.size(), printable(field.name), offset + size));
  };
  const std::string_view own = part(field.offset, field.size);
  if (field.size == 0) return raw.substr(field.offset);  // an open array takes the rest
  if (!field.is_dynamic || field.size != 4) return own;
  const auto place = load<uint32_t>(own.data(), order_);
  return part((place & 0xffff) + (field.is_relative ? field.offset + field.size : 0), place >> 16);
}

TraceValue Tracepoint::value(const TraceField& field, std::string_view raw) const {
  const std::string_view bytes = content(field, raw);
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  // The library takes any array of bytes for text, an IP address too.
  if (field.is_text && (field.is_signed || field.is_dynamic || printable(text) == text))
    return {.text = std::string(text)};
  if (field.is_array || field.is_dynamic || !std::has_single_bit(bytes.size()) || bytes.size() > 8)
    return {.text = "0x" + to_hex(bytes)};
  const int64_t number = field_number(bytes, field.is_signed, order_);
  if (field.is_pointer || (number < 0 && !field.is_signed))
    return {.text = fmt::format("{:#x}", static_cast<uint64_t>(number))};
  return {.number = number};
}

std::string Tracepoint::plain_text(std::string_view raw) const {
  std::string text;
  for (const TraceField& each : fields_) {
    const auto [number, words] = value(each, raw);
    text.append(text.empty() ? "" : " ").append(each.name).append("=");
    text += number ? std::to_string(*number) : words;
  }
  return text;
}

std::string Tracepoint::text(std::string_view raw) {
  Library& library = *library_;
  const auto is_short = [&](const std::string& length) {
    const auto number = value(*field(length), raw).number;
    return number && static_cast<uint64_t>(*number) <= max_trace_length;
  };
  for (const TraceField& each : common_fields_) content(each, raw);
  for (const TraceField& each : fields_) content(each, raw);
  // The library finds the format by the sample's own type.
  if (!library.lengths || !std::ranges::all_of(*library.lengths, is_short) ||
      load<uint16_t>(raw.data(), order_) != library.id || raw.size() > max_trace_length) {
    return plain_text(raw);
  }

  raw.copy(library.sample.get(), raw.size());
  tep_record record{.size = static_cast<int>(raw.size()), .data = library.sample.get()};
  trace_seq_reset(&library.output);
  tep_print_event(library.handle.get(), &library.output, &record, "%s", TEP_PRINT_INFO);
  std::memset(library.sample.get(), 0, raw.size());
  std::string_view text(library.output.buffer, library.output.len);
  while (text.ends_with('\n')) text.remove_suffix(1);
  return std::string(text);
}

}  // namespace proflens
