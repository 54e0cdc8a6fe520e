#include "render/payload.h"

#include <algorithm>
#include <bit>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "io/compression.h"
#include "model/function_label.h"

namespace proflens {

void append_column(std::string& columns, std::span<const uint64_t> numbers) {
  const uint64_t largest = numbers.empty() ? 0 : std::ranges::max(numbers);
  size_t width = 1;
  while (width < 8 && largest >> 8 * width != 0) width *= 2;
  const size_t start = columns.size();
  columns.resize(start + 8 + ((width * numbers.size() + 7) / 8 * 8));
  char* next = columns.data() + start;
  const auto put = [&next](uint64_t number, size_t bytes) {
    for (size_t byte = 0; byte < bytes; ++byte) *next++ = static_cast<char>(number >> 8 * byte);
  };
  put(width, 4);
  put(numbers.size(), 4);
  for (const uint64_t number : numbers) {
    put(width < 8 ? number : std::bit_cast<uint64_t>(static_cast<double>(number)), width);
  }
}

std::string packed_payload(std::string_view json, std::string_view columns, int deflate_level) {
  std::string payload(json);
  payload.resize((payload.size() / 8 * 8) + 7, ' ');  // so that the columns are aligned
  payload.append(1, '\0').append(columns);
  const std::string deflated = zlib_compress(payload, deflate_level);

  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text((deflated.size() + 2) / 3 * 4, '=');
  std::copy(Base64(deflated.data()), Base64(deflated.data() + deflated.size()), text.begin());
  return text;
}

std::vector<std::string> label_parts(std::string_view name) {
  auto [parts, own, place] = function_label(name);
  if (own == name) return {};
  parts.push_back(std::move(own));
  parts.push_back(std::move(place));
  return std::move(parts);
}

}  // namespace proflens
