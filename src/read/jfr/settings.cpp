#include "read/jfr/settings.h"

#include <algorithm>

#include "base/text.h"
#include "model/sample_type.h"

namespace proflens::jfr {
namespace {

// "20 ms", or a bare number. 0 if it is neither.
int64_t setting_number(std::string_view text) {
  constexpr double largest = 1e15;
  const size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto unit = find_scaled_unit(trim(text.substr(end)));
  const double value = parse_decimal(text.substr(0, end)).value_or(0) * (unit ? unit->factor : 1);
  return static_cast<int64_t>(std::min(value, largest));
}

}  // namespace

void Settings::add(const Chunk& chunk) {
  const Metadata& metadata = chunk.metadata();
  chunk_is_async = std::ranges::any_of(metadata.types, [](const Type& type) {
    return type.name.starts_with("profiler.") || type.name == "datadog.ExecutionSample";
  });
  const TypeIndex setting = metadata.named("jdk.ActiveSetting");
  const TypeIndex jvm = metadata.named("jdk.JVMInformation");
  FieldValues record;
  chunk.for_each_event([&](TypeIndex type, ChunkCursor& cursor) {
    if (type != setting && type != jvm) return;
    chunk.read(cursor, type, record);
    if (type == setting) {
      add_setting(chunk, record);
    } else if (const auto stated = static_cast<int32_t>(record.integer("pid")); stated > 0) {
      pid = stated;
    }
  });
}

void Settings::add_setting(const Chunk& chunk, const FieldValues& setting) {
  const TypeIndex type = chunk.metadata().with_id(setting.integer("id"));
  std::string_view of;
  if (type != no_id<TypeIndex>) of = chunk.metadata().types[type].name;
  const std::string name = chunk.text(setting, "name");
  const auto number = [&] { return setting_number(chunk.text(setting, "value")); };
  if (!chunk_is_async) {
    if (of == "jdk.ExecutionSample" && name == "period" && number() > 0) period_ns = number();
  } else if (name == "event") {
    event = chunk.text(setting, "value");
  } else if (name == "wall" || (name == "interval" && of == "datadog.MethodSample")) {
    adds_wall_samples = true;
    wall_interval_ns_ = number();
  } else if (name == "interval" && of.ends_with(".ExecutionSample")) {
    interval_ = number();
  }
}

bool Settings::samples_a_clock() const {
  return event.empty() || event == "cpu" || event == "cpu-clock" || event == "itimer" ||
         event == "ctimer";
}

int64_t Settings::interval() const {
  constexpr int64_t usual_ns = 10'000'000;
  if (interval_ > 0) return interval_;
  return samples_a_clock() ? usual_ns : 1;
}

int64_t Settings::wall_interval_ns() const {
  constexpr int64_t usual_ns = 50'000'000;
  if (wall_interval_ns_ > 0) return wall_interval_ns_;
  return event == "wall" && interval_ > 0 ? interval_ : usual_ns;
}

}  // namespace proflens::jfr
