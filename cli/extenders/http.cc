// Beast is all headers. A shared HTTP library would load its TLS libraries at the start of every run.
#include "cli/extenders/http.h"

#include <algorithm>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace fakefleet {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint64_t kLargestResponse = std::uint64_t{256} << 20;
constexpr unsigned kHttp11 = 11;

struct Url {
  std::string authority, host, port, target;
};

bool IsPort(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  return error == std::errc{} && end == text.data() + text.size() && port > 0;
}

Url ParseUrl(std::string_view text) {
  constexpr std::string_view kScheme = "http://";
  const auto malformed = [] { return HttpError("the URL must have the form http://HOST[:PORT][/PATH]"); };
  const auto is_visible = [](char each) { return each > ' ' && each <= '~'; };
  if (!text.starts_with(kScheme) || !std::ranges::all_of(text, is_visible)) throw malformed();
  text.remove_prefix(kScheme.size());
  const std::size_t slash = text.find('/');
  Url url{.authority = std::string(text.substr(0, slash)),
          .target = slash == std::string_view::npos ? "/" : std::string(text.substr(slash))};
  const std::size_t colon = url.authority.ends_with(']') ? std::string::npos : url.authority.rfind(':');
  url.host = url.authority.substr(0, colon);
  url.port = colon == std::string::npos ? "80" : url.authority.substr(colon + 1);
  if (url.host.starts_with('[') && url.host.ends_with(']')) url.host = url.host.substr(1, url.host.size() - 2);
  if (url.host.empty() || url.host.find_first_of("@?#") != std::string::npos || !IsPort(url.port)) throw malformed();
  return url;
}

// One request on a connection of its own. The steps are asynchronous only so that they can share a deadline.
class Exchange {
 public:
  explicit Exchange(Duration timeout) : deadline_(std::chrono::steady_clock::now() + timeout) {
    parser_.body_limit(kLargestResponse);
  }

  HttpResponse Post(const Url& url, std::string body) {
    request_ = {http::verb::post, url.target, kHttp11, std::move(body)};
    request_.set(http::field::host, url.authority);
    request_.set(http::field::content_type, "application/json");
    request_.keep_alive(false);
    request_.prepare_payload();

    const auto done = [this](error_code error, const auto& /*result*/) { outcome_ = error; };
    resolver_.async_resolve(url.host, url.port, [this](error_code error, Tcp::resolver::results_type found) {
      outcome_ = error;
      endpoints_ = std::move(found);
    });
    Await();
    asio::async_connect(socket_, endpoints_, done);
    Await();
    http::async_write(socket_, request_, done);
    Await();
    http::async_read(socket_, buffer_, parser_, done);
    Await();
    return {.status = parser_.get().result_int(), .body = std::move(parser_.get().body())};
  }

 private:
  void Await() {
    io_.restart();
    io_.run_until(deadline_);
    const std::optional<error_code> outcome = std::exchange(outcome_, std::nullopt);
    if (!outcome) throw HttpError("no answer within httpTimeout");
    if (*outcome) throw HttpError(outcome->message());
  }

  std::chrono::steady_clock::time_point deadline_;
  std::optional<error_code> outcome_;
  http::request<http::string_body> request_;
  http::response_parser<http::string_body> parser_;
  boost::beast::flat_buffer buffer_;
  Tcp::resolver::results_type endpoints_;
  asio::io_context io_;  // After what an unfinished step refers to, so that the step is destroyed first.
  Tcp::resolver resolver_{io_};
  Tcp::socket socket_{io_};
};

}  // namespace

HttpResponse PostJson(std::string_view url, std::string body, Duration timeout) {
  constexpr Duration kLongestWait = std::chrono::hours{24};  // Keeps the deadline within the clock's range.
  return Exchange(std::min(timeout, kLongestWait)).Post(ParseUrl(url), std::move(body));
}

}  // namespace fakefleet
