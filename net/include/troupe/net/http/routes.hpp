#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "troupe/net/http/request.hpp"
#include "troupe/net/http/response.hpp"
#include "troupe/troupe.hpp"

namespace troupe {
namespace detail {
class HttpSite;
}

namespace net::http {

/// What answers a route. All shards call the same one at once, so changing state belongs in actors.
class Handler {
 public:
  /// A function, coroutine or lambda from a `Request` to a `Response`.
  template <std::invocable<Request> Function>
  Handler(Function function) {
    static_assert(std::invocable<const Function&, Request>,
                  "all shards share a handler, so it cannot be mutable: keep state in an actor");
    if constexpr (std::same_as<std::invoke_result_t<Function&, Request>, Response>) {
      call_.emplace<Immediate>(std::move(function));
    } else {
      static_assert(std::same_as<std::invoke_result_t<Function&, Request>, Task<Response>>,
                    "a handler returns http::Response or troupe::Task<http::Response>");
      call_.emplace<Suspending>(std::move(function));
    }
  }

  /// An actor whose `on(http::Request)` answers with a `Response`.
  template <class A>
  Handler(Ref<A> actor)
      : Handler([actor](Request request) -> Task<Response> {
          co_return co_await actor.ask(std::move(request), forever);
        }) {}

  /// Always the same. A 200 gets an ETag, and a client that has it gets 304.
  Handler(Response fixed);

 private:
  friend detail::HttpSite;
  using Immediate = std::function<Response(Request&&)>;
  using Suspending = std::function<Task<Response>(Request&&)>;

  std::variant<Immediate, Suspending> call_;
};

/// Which handler answers which request; the first that matches wins. In a pattern, `{name}` matches
/// one segment and a last `{name...}` all the rest. A bad pattern throws std::invalid_argument.
class Routes {
 public:
  Routes& add(std::string_view method, std::string_view pattern, Handler handler);

  /// It also answers HEAD, without the body.
  Routes& get(std::string_view pattern, const Handler& to) { return add("GET", pattern, to); }
  Routes& post(std::string_view pattern, const Handler& to) { return add("POST", pattern, to); }
  Routes& put(std::string_view pattern, const Handler& to) { return add("PUT", pattern, to); }
  Routes& patch(std::string_view pattern, const Handler& to) { return add("PATCH", pattern, to); }
  Routes& del(std::string_view pattern, const Handler& to) { return add("DELETE", pattern, to); }

 private:
  friend detail::HttpSite;
  struct Route {
    std::string method;
    std::vector<std::string> segments;
    Handler handler;
  };

  std::vector<Route> routes_;
};

/// Reads a folder into memory, on the pool, for a route that ends in `{name...}`. It leaves out
/// hidden files and symbolic links. Throws `FileError`, or `LimitReached` past `max_bytes`.
Task<Handler> assets(std::string folder, std::size_t max_bytes = std::size_t{256} * 1024 * 1024);

}  // namespace net::http
}  // namespace troupe
