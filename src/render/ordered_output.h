#pragma once

#include <functional>

#include "io/output.h"

namespace proflens {

// Has `make(piece, text)` append each piece's text on up to `jobs` threads, and writes the pieces
// in order. Only a few for each thread are in memory at a time.
void write_in_order(Output& out, unsigned jobs, size_t pieces,
                    const std::function<void(size_t piece, std::string& text)>& make);

}  // namespace proflens
