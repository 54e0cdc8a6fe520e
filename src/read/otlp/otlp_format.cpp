// OpenTelemetry's profiles: one ProfilesData or export request, in protobuf or JSON. The
// collector's file exporter writes many, each after its length or on a line of its own.
#include <fmt/core.h>

#include "base/cursor.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/compression.h"
#include "model/otlp_fields.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/json/json_outline.h"
#include "read/otlp/json_form.h"
#include "read/otlp/message.h"
#include "read/otlp/profiles_data.h"

namespace proflens {
namespace otlp {
namespace {

constexpr size_t length_bytes = 4;
constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";

// Of a message that may be cut off. Nothing unless all its fields have a length.
std::vector<std::pair<uint64_t, std::string_view>> leading_parts(std::string_view bytes) {
  constexpr size_t enough = 64;
  std::vector<std::pair<uint64_t, std::string_view>> parts;
  try {
    while (!bytes.empty() && parts.size() < enough) {
      const protobuf::FieldHead head = protobuf::take_field_head(bytes);
      if (head.type != protobuf::WireType::length_delimited) return {};
      parts.emplace_back(head.number, bytes.substr(0, head.size));
      bytes.remove_prefix(parts.back().second.size());
    }
  } catch (const Malformed&) {
    return {};
  } catch (const protozero::end_of_buffer_exception&) {
    return parts;
  } catch (const protozero::exception&) {
    return {};
  }
  return parts;
}

// A pprof file may begin with the same two fields. But its field 1 holds only numbers, and its
// field 2, a sample, has one list of locations, one of values, and labels.
bool begins_like_profiles_data(std::string_view head) {
  const auto parts = leading_parts(head);
  if (parts.empty()) return false;
  size_t tables = 0;
  for (const auto& [number, bytes] : leading_parts(parts.front().second)) {
    if (parts.front().first == data::resource_profiles) {
      if (number == resource_profiles::scope_profiles && !leading_parts(bytes).empty()) return true;
    } else if (parts.front().first == data::dictionary && number != dictionary::functions) {
      if (number > dictionary::functions || ++tables > 2) return number <= dictionary::stacks;
    }
  }
  return false;
}

// A length's first byte is 0 up to 16 MiB, and no message begins so.
bool is_framed(std::string_view head) {
  if (head.size() <= length_bytes || begins_like_profiles_data(head)) return false;
  const std::string_view first =
      head.substr(length_bytes, load<uint32_t>(head.data(), std::endian::big));
  return begins_like_profiles_data(first) || (head.front() == 0 && first.starts_with(zstd_magic));
}

class OtlpReader {
 public:
  OtlpReader(const std::string& file, const ReadContext& context)
      : file_(file), context_(context), data_(context.read_options) {}

  Profile read(std::string_view bytes, bool is_json) && {
    if (is_json) {
      add_json(bytes);
    } else if (is_framed(bytes)) {
      add_framed(bytes);
    } else {
      add(bytes, 0, false);
    }
    Profile profile = std::move(data_).finish();
    profile.metadata.is_cut_short = is_cut_short_;
    return profile;
  }

 private:
  void add(std::string_view bytes, size_t offset, bool is_from_json) {
    try {
      data_.add(bytes, is_from_json);
    } catch (const protozero::exception&) {
      throw Error::at_offset(file_, offset, "a protobuf field is cut short or damaged");
    } catch (const Malformed& problem) {
      throw Error::at_offset(file_, offset,
                             fmt::format("this OTLP message cannot be read: {}", problem.what()));
    }
  }

  void end_early(size_t offset) {
    if (offset == 0) throw Error::in_file(file_, "the file is cut short, inside its first message");
    is_cut_short_ = true;
    context_.diagnostics.warn(fmt::format(
        "{}: the file is cut short; the messages in its first {} bytes are read", file_, offset));
  }

  void add_framed(std::string_view bytes) {
    for (size_t offset = 0; offset < bytes.size();) {
      const std::string_view rest = bytes.substr(offset);
      const size_t size =
          rest.size() < length_bytes ? 0 : load<uint32_t>(rest.data(), std::endian::big);
      if (length_bytes + size > rest.size()) return end_early(offset);
      const std::string_view message = rest.substr(length_bytes, size);
      if (!message.starts_with(zstd_magic)) {
        add(message, offset, false);
      } else if (const auto content = decompress_whole(message, limits::whole_input_bytes)) {
        add(*content, offset, false);
      } else {
        throw Error::at_offset(file_, offset, too_large("a compressed message is damaged, or"));
      }
      offset += length_bytes + size;
    }
  }

  void add_json(std::string_view text) {
    constexpr size_t none = std::string_view::npos;
    const size_t first =
        text.find_first_not_of(json_blanks, text.size() - without_byte_order_mark(text).size());
    for (size_t start = first, end = 0; start != none;
         start = text.find_first_not_of(json_blanks, end + 1)) {
      if (text[start] != '{') throw Error::at_offset(file_, start, "expected a JSON object");
      JsonScanner scanner;
      for (end = start; end != none && text[end] != '}' && text[end] != ']';)
        end = scanner.next_mark(text, end + 1);
      if (end == none) return end_early(start - first);
      const JsonDocument document(file_, std::string(text.substr(start, end + 1 - start)), start);
      JsonPlace place{file_};
      try {
        add(protobuf_of_json(document.root(), place), start, true);
      } catch (const simdjson::simdjson_error& problem) {
        throw place.error(problem);
      }
    }
  }

  const std::string& file_;
  const ReadContext& context_;
  ProfilesData data_;
  bool is_cut_short_ = false;
};

Match detect_otlp(Input& input) {
  if (outline_json(input).kind == JsonKind::otlp) return Match::certain;
  const std::string_view head = input.peek(size_t{64} << 10);
  return begins_like_profiles_data(head) || is_framed(head) ? Match::certain : Match::no;
}

AnyProfile read_otlp(Input& input, const ReadContext& context) {
  const bool is_json = outline_json(input).kind != JsonKind::not_json;
  return OtlpReader(input.name(), context).read(input.read_all(), is_json);
}

}  // namespace
}  // namespace otlp

extern const Format otlp_format{"otlp", otlp::detect_otlp, otlp::read_otlp};

}  // namespace proflens
