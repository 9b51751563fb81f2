#include "cli/extenders/http.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <memory>

namespace fakefleet {
namespace {

// libcurl brings some 30 libraries with it. Linking it would add 4 ms to the start of every run, so it is loaded when
// it is first called. cmake/Package.cmake names it as a dependency.
void* CurlFunction(const char* name) {
  static void* const library = [] {
    void* loaded = dlopen("libcurl.so.4", RTLD_NOW);
    if (loaded == nullptr) throw std::runtime_error(std::string("HTTP needs libcurl: ") + dlerror());
    reinterpret_cast<decltype(&curl_global_init)>(dlsym(loaded, "curl_global_init"))(CURL_GLOBAL_DEFAULT);
    return loaded;
  }();
  return dlsym(library, name);
}
#define LIBCURL(function) reinterpret_cast<decltype(&(function))>(CurlFunction(#function))

// Taking fewer bytes than were offered ends the transfer.
std::size_t Receive(char* bytes, std::size_t /*one*/, std::size_t size, void* into) noexcept try {
  constexpr std::size_t kLargestResponse = std::size_t{256} << 20;
  std::string& body = *static_cast<std::string*>(into);
  if (body.size() + size > kLargestResponse) return 0;
  body.append(bytes, size);
  return size;
} catch (const std::bad_alloc&) {
  return 0;
}

}  // namespace

HttpResponse PostJson(const std::string& url, const std::string& body, Duration timeout) {
  if (url.find('\0') != std::string::npos) throw HttpError("the URL holds a control character");
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      LIBCURL(curl_slist_append)(nullptr, "Content-Type: application/json"), LIBCURL(curl_slist_free_all));
  LIBCURL(curl_slist_append)(headers.get(), "Expect:");  // A large body goes at once, as kube-scheduler's does.
  const std::unique_ptr<CURL, void (*)(CURL*)> transfer(LIBCURL(curl_easy_init)(), LIBCURL(curl_easy_cleanup));
  const auto set = [&transfer](CURLoption option, auto value) {
    if (LIBCURL(curl_easy_setopt)(transfer.get(), option, value) != CURLE_OK)
      throw HttpError("libcurl refuses an option");
  };
  constexpr Duration kLongestWait = std::chrono::hours{24};  // Within libcurl's range.
  HttpResponse response;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http");
  set(CURLOPT_PROXY, "");  // Whatever the environment says.
  set(CURLOPT_DISALLOW_USERNAME_IN_URL, 1L);
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_NOSIGNAL, 1L);  // Sweeps call from several threads.
  set(CURLOPT_TIMEOUT_MS,
      static_cast<long>(std::chrono::ceil<std::chrono::milliseconds>(std::min(timeout, kLongestWait)).count()));
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDS, body.c_str());
  set(CURLOPT_WRITEFUNCTION, Receive);
  set(CURLOPT_WRITEDATA, &response.body);

  const CURLcode outcome = LIBCURL(curl_easy_perform)(transfer.get());
  if (outcome == CURLE_OPERATION_TIMEDOUT) throw HttpError("no answer within httpTimeout");
  if (outcome == CURLE_WRITE_ERROR) throw HttpError("the answer is too large");
  if (outcome != CURLE_OK) throw HttpError(LIBCURL(curl_easy_strerror)(outcome));
  LIBCURL(curl_easy_getinfo)(transfer.get(), CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

}  // namespace fakefleet
