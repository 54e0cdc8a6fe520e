// libcurl and its TLS library would triple start-up time, so it is loaded on demand.
#include "io/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <memory>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/size_limit.h"

namespace proflens {
namespace {

class CurlLibrary {
 public:
  CurlLibrary() {
    for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
      if (library_ == nullptr) library_ = dlopen(name, RTLD_NOW);
    }
    if (library_ == nullptr) {
      throw Error(fmt::format("fetching a URL needs libcurl.so.4: {}", dlerror()));
    }
  }

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(library_, name));
  }

 private:
  void* library_ = nullptr;
};

Error answer_too_large(const std::string& name) {
  return Error::in_file(name, too_large("the answer"));
}

struct HttpBody {
  const std::string& name;
  const File& file;
  uint64_t size = 0;
  std::exception_ptr failure;  // which cannot pass through the library

  static size_t take(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& body = *static_cast<HttpBody*>(self);
    try {
      body.size += count;
      if (body.size > limits::whole_input_bytes) throw answer_too_large(body.name);
      body.file.write({bytes, count});
      return count;
    } catch (...) {
      body.failure = std::current_exception();
      return 0;
    }
  }
};

// As Go finds them. The tarball's libcurl knows only Debian's place.
const char* certificate_authorities() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_regular_file(path)) return path;
  }
  return nullptr;
}

// Go's server says in a line of text what is wrong.
std::string first_line_of(const File& body) {
  std::string text(200, '\0');
  text.resize(body.read_at(0, text));
  const std::string_view line = trim(std::string_view(text).substr(0, text.find('\n')));
  return line.empty() || line.starts_with('<') ? "" : fmt::format(": {}", line);
}

}  // namespace

bool is_http_url(std::string_view text) {
  const std::string start = lower_case(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

std::string without_credentials(std::string_view url) {
  const size_t host = url.find("//") + 2;
  const size_t mark = url.substr(0, url.find_first_of("/?#", host)).rfind('@');
  return mark == std::string_view::npos
             ? std::string(url)
             : fmt::format("{}{}", url.substr(0, host), url.substr(mark + 1));
}

void http_get(const std::string& url, int64_t patience, const File& body) {
  const CurlLibrary curl;
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(
      curl.function<decltype(curl_easy_init)>("curl_easy_init")(),
      curl.function<decltype(curl_easy_cleanup)>("curl_easy_cleanup"));
  if (!handle) throw std::bad_alloc();
  const auto set = [&](CURLoption option, auto value) {
    curl.function<decltype(curl_easy_setopt)>("curl_easy_setopt")(handle.get(), option, value);
  };
  const auto get = [&](CURLINFO fact, auto* value) {
    curl.function<decltype(curl_easy_getinfo)>("curl_easy_getinfo")(handle.get(), fact, value);
  };
  const std::string name = without_credentials(url);
  HttpBody received{name, body};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, "proflens");
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, &HttpBody::take);
  set(CURLOPT_WRITEDATA, &received);
  // Before libcurl 8.4, this holds only for an answer that states its length.
  set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(limits::whole_input_bytes));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 30L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(patience));
  if (const char* file = certificate_authorities()) set(CURLOPT_CAINFO, file);

  const CURLcode code =
      curl.function<decltype(curl_easy_perform)>("curl_easy_perform")(handle.get());
  if (received.failure) std::rethrow_exception(received.failure);
  if (code == CURLE_FILESIZE_EXCEEDED) throw answer_too_large(name);
  if (code != CURLE_OK) {
    const char* text =
        cause.front() != 0
            ? cause.data()
            : curl.function<decltype(curl_easy_strerror)>("curl_easy_strerror")(code);
    throw Error::in_file(name, fmt::format("cannot fetch: {}", text));
  }
  long status = 0;
  char* elsewhere = nullptr;
  get(CURLINFO_RESPONSE_CODE, &status);
  get(CURLINFO_REDIRECT_URL, &elsewhere);
  if (elsewhere != nullptr) {
    throw Error::in_file(name, fmt::format("the server points to {}; give that URL to fetch it",
                                           without_credentials(elsewhere)));
  }
  if (status != 200) {
    throw Error::in_file(name,
                         fmt::format("the server answered {}{}", status, first_line_of(body)));
  }
}

}  // namespace proflens
