#include "render/ordered_output.h"

#include "exec/parallel.h"

namespace proflens {

void write_in_order(Output& out, unsigned jobs, size_t pieces,
                    const std::function<void(size_t, std::string&)>& make) {
  constexpr size_t slots_per_thread = 8;
  constexpr size_t largest_kept_text = size_t{1} << 20;
  std::vector<std::string> texts(slots_per_thread * jobs);
  make_and_take_in_order(
      jobs, pieces, texts.size(), [&](size_t piece) { make(piece, texts[piece % texts.size()]); },
      [&](size_t piece) {
        std::string& text = texts[piece % texts.size()];
        out.write(text);
        text.clear();
        if (text.capacity() > largest_kept_text) text.shrink_to_fit();
      });
}

}  // namespace proflens
