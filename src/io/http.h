#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/file.h"

namespace proflens {

bool is_http_url(std::string_view text);
// For messages and names of files.
std::string without_credentials(std::string_view url);

// Writes the body of the answer to a GET. Anything but success is an Error, and so is a
// redirection, which would fetch what the user did not name. Gives up after `patience` seconds of
// silence.
void http_get(const std::string& url, int64_t patience, const File& body);

}  // namespace proflens
