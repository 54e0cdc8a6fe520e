#pragma once

#include <string>

namespace proflens {

// If `input` is a URL, fetches it and puts the path of the copy in its place. Only for words of the
// command line: nothing that a file names is ever fetched.
void fetch_if_url(std::string& input);

}  // namespace proflens
