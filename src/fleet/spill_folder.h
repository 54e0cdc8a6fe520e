#pragma once

#include <string>

namespace proflens {

// Where DuckDB puts what does not fit in memory. It makes the folder when it must, and deletes it
// when it is closed; from the first call on, so does a signal that ends the process.
const std::string& spill_folder();

}  // namespace proflens
