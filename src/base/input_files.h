// No output may replace a file that the program reads, whichever flag, profile or binary led to it.
// So every file that is opened for reading is noted here, and Output asks before it replaces one.
#pragma once

#include <string>

namespace proflens {

// Files are known by device and inode, so any other name or link counts too.
void note_input_file(int descriptor);
// For a file that was named and may never be opened. A folder stands for all that it holds.
void note_input_file(const std::string& path);

// Throws UsageError if `output` is a noted file.
void refuse_to_replace_input(const std::string& output);

}  // namespace proflens
