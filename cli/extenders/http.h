#pragma once

#include <stdexcept>
#include <string>

#include "models/core/time.h"

namespace fakefleet {

struct HttpResponse {
  long status = 0;
  std::string body;
};

class HttpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Posts to an http:// URL, and talks to no other host: it uses no proxy and follows no redirect. Throws HttpError
// unless a whole response arrives within the timeout.
HttpResponse PostJson(const std::string& url, const std::string& body, Duration timeout);

}  // namespace fakefleet
