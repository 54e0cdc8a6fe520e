#include "perf_data/trace/print_checks.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

extern "C" {
#include <traceevent/event-parse.h>
}

namespace proflens {
namespace {

// Walks the expressions of one event's print format.
class PrintCheck {
 public:
  explicit PrintCheck(const tep_event& event) : event_(event) {}

  bool is_safe(const tep_print_arg* argument) {
    if (argument == nullptr) return false;
    switch (argument->type) {
      case TEP_PRINT_NULL:
      case TEP_PRINT_ATOM: return true;
      case TEP_PRINT_FIELD: return find(argument->field.name) != nullptr;
      case TEP_PRINT_STRING: return is_dynamic(find(argument->string.string));
      case TEP_PRINT_BITMASK: return states_its_length(find(argument->bitmask.bitmask));
      case TEP_PRINT_DYNAMIC_ARRAY: return is_dynamic(argument->dynarray.field);
      case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        // For a relative field, the library writes through a null pointer.
        return states_its_length(argument->dynarray.field) &&
               (argument->dynarray.field->flags & TEP_FIELD_IS_RELATIVE) == 0;
      case TEP_PRINT_FLAGS: return is_safe(argument->flags.field);
      case TEP_PRINT_SYMBOL: return is_safe(argument->symbol.field);
      case TEP_PRINT_TYPE: return is_safe(argument->typecast.item);
      case TEP_PRINT_HEX:
      case TEP_PRINT_HEX_STR: return is_array(argument->hex.field) && is_length(argument->hex.size);
      case TEP_PRINT_INT_ARRAY:
        return is_array(argument->int_array.field) && is_length(argument->int_array.count) &&
               constant(argument->int_array.el_size).value_or(UINT64_MAX) <= sizeof(uint64_t);
      case TEP_PRINT_OP: return is_safe_operation(argument->op);
      default: return false;
    }
  }

  // A width or precision of `*` takes an argument, as a length.
  bool are_safe_arguments() {
    // After a backslash, the library takes a percent sign for text.
    static const RE2 conversion(R"((?s)(?:[^%\\]|\\.)*%([-+ #0-9.*lLhzZ]*)(.))", RE2::Latin1);
    static const RE2 long_width(R"(\d{4})");
    re2::StringPiece rest(event_.print_fmt.format);
    const tep_print_arg* argument = event_.print_fmt.args;
    // The library may take no argument for what it does not know, and then any one as a width.
    bool is_all_known = true;
    for (std::string flags, letter; RE2::Consume(&rest, conversion, &flags, &letter);) {
      is_all_known &= flags.find_first_of("+ ") == std::string::npos &&
                      (letter == "%" ? flags.empty() : contains("pdiuxXos", letter));
      if (letter == "%") continue;
      const bool is_wide_text = letter == "s" && flags.find_first_of("lLzZ") != std::string::npos;
      const auto stars = std::ranges::count(flags, '*');
      if (is_wide_text || stars > 1 || RE2::PartialMatch(flags, long_width)) return false;
      if (stars == 1) {
        if (!is_all_known || !is_length(argument)) return false;
        argument = argument->next;
      }
      if (!is_safe(argument)) return false;
      argument = argument->next;
    }
    return argument == nullptr;
  }

  std::vector<std::string> lengths;

 private:
  const tep_format_field* find(const char* name) const {
    for (const auto* field : {event_.format.common_fields, event_.format.fields}) {
      for (; field != nullptr && name != nullptr; field = field->next) {
        if (std::string_view(field->name) == name) return field;
      }
    }
    return nullptr;
  }

  static bool is_dynamic(const tep_format_field* field) {
    return field != nullptr && (field->flags & TEP_FIELD_IS_DYNAMIC) != 0;
  }

  // One of two bytes has only an offset, from which the library may work out a negative length.
  static bool states_its_length(const tep_format_field* field) {
    return is_dynamic(field) && field->size == sizeof(uint32_t);
  }

  static const tep_print_arg* without_casts(const tep_print_arg* argument) {
    while (argument != nullptr && argument->type == TEP_PRINT_TYPE)
      argument = argument->typecast.item;
    return argument;
  }

  // A product or shift of constants counts too, as in `1000 * 1000`.
  static std::optional<uint64_t> constant(const tep_print_arg* argument) {
    if (argument != nullptr && argument->type == TEP_PRINT_ATOM)
      return std::strtoull(argument->atom.atom, nullptr, 0);
    if (argument == nullptr || argument->type != TEP_PRINT_OP) return std::nullopt;
    const auto left = constant(argument->op.left);
    const auto right = constant(argument->op.right);
    const std::string_view sign = argument->op.op;
    if (left && right && sign == "*") return *left * *right;
    if (left && right && sign == "<<" && *right < 64) return *left << *right;
    return std::nullopt;
  }

  bool is_array(const tep_print_arg* argument) {
    return is_safe(argument) &&
           (argument->type == TEP_PRINT_FIELD || argument->type == TEP_PRINT_DYNAMIC_ARRAY);
  }

  bool is_length(const tep_print_arg* argument) {
    argument = without_casts(argument);
    if (!is_safe(argument)) return false;
    if (argument->type == TEP_PRINT_FIELD) {
      lengths.emplace_back(argument->field.name);
      return true;
    }
    if (argument->type == TEP_PRINT_OP && std::string_view(argument->op.op) == "/")
      return is_length(argument->op.left);
    return argument->type == TEP_PRINT_DYNAMIC_ARRAY_LEN ||
           constant(argument).value_or(UINT64_MAX) <= max_trace_length;
  }

  bool is_safe_operation(const tep_print_arg_op& operation) {
    const std::string_view sign = operation.op;
    if (!is_safe(operation.left) || !is_safe(operation.right)) return false;
    if (sign == "/" || sign == "%") return constant(operation.right).value_or(0) != 0;
    if (sign == "[") return is_array(without_casts(operation.left)) && is_length(operation.right);
    if (sign != "?") return true;
    return operation.right->type == TEP_PRINT_OP && std::string_view(operation.right->op.op) == ":";
  }

  const tep_event& event_;
};

}  // namespace

std::string fault_in_field_lines(std::string_view lines) {
  static const RE2 heading(R"(name: [\w-]+\nID: \d{1,9}\nformat:\n)");
  static const RE2 field(
      R"(\tfield:\w[\w *]*(?:\[\] \w+|\[[\w ()*+/<>-]*\])?;\toffset:(\d{1,5});\tsize:(\d{1,5});)"
      R"((?:\tsigned:\d;)?)");
  re2::StringPiece rest(lines.data(), lines.size());
  if (!RE2::Consume(&rest, heading)) return "it does not begin with a name and an ID";
  for (const std::string_view line : split({rest.data(), rest.size()}, '\n')) {
    size_t offset = 0;
    size_t size = 0;
    if (line.empty()) continue;
    if (!RE2::FullMatch({line.data(), line.size()}, field, &offset, &size) ||
        offset + size > max_trace_length) {
      return fmt::format("'{}' is not a field", printable(trim(line.substr(0, 100))));
    }
  }
  return {};
}

bool can_parse_print_format(std::string_view text) {
  constexpr size_t max_bytes = 100'000;
  constexpr size_t max_nesting = 200;
  if (text.size() > max_bytes || !trim(text).starts_with('"')) return false;
  std::string closers;
  for (size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '"' || character == '\'') {
      for (++at; at < text.size() && text[at] != character; ++at) at += text[at] == '\\' ? 1 : 0;
      if (at >= text.size()) return false;
    } else if (const size_t kind = std::string_view("([{").find(character); kind < 3) {
      closers += ")]}"[kind];
    } else if (contains(")]}", {&character, 1})) {
      if (!closers.ends_with(character)) return false;
      closers.pop_back();
    } else if (character != '\n' && std::isprint(static_cast<unsigned char>(character)) == 0) {
      return false;
    }
    if (closers.size() > max_nesting) return false;
  }
  return closers.empty() && !contains(text, std::string_view("\0", 1));
}

std::optional<std::vector<std::string>> lengths_for_printing(const tep_event& event) {
  // ftrace's own events take their format from the sample.
  constexpr int unprintable = TEP_EVENT_FL_ISBPRINT | static_cast<int>(TEP_EVENT_FL_FAILED);
  if ((event.flags & unprintable) != 0 || event.print_fmt.format == nullptr) return std::nullopt;
  PrintCheck check(event);
  if (!check.are_safe_arguments()) return std::nullopt;
  return std::move(check.lengths);
}

}  // namespace proflens
