// One actor for each HTTP connection. While it awaits a handler it is given no further request,
// which is what keeps pipelined responses in order.

#include "http/site.hpp"
#include "http/with_boost/framers.hpp"
#include "http/with_boost/response_writer.hpp"
#include "stream/stream.hpp"
#include "troupe/core/log.hpp"
#include "troupe/net/http.hpp"

namespace troupe {
namespace detail {
namespace {

namespace http = net::http;

struct HttpService {
  HttpSite site;
  http::Limits limits;
};

// The client learns the cause only from `Refused`, since other errors may hold secrets.
http::Response response_to_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Refused& refusal) {
    return http::text(fmt::format("{}\n", refusal.what()), 400)
        .header("X-Content-Type-Options", "nosniff");
  } catch (const Timeout& timeout) {
    log::warning("an HTTP handler timed out: {}", timeout.what());
    return http::text("the handler took too long\n", 504);
  } catch (const ActorGone& gone) {
    log::warning("an HTTP handler failed: {}", gone.what());
    return http::text("the service is unavailable\n", 503);
  } catch (...) {
    log::error("an HTTP handler failed: {}", describe(failure));
    return http::text("the handler failed\n", 500);
  }
}

class HttpConnection : public Actor<HttpConnection> {
 public:
  struct Stalled {
    std::string_view part;  // a literal; empty between requests
  };

  HttpConnection(net::Connection peer, std::shared_ptr<const HttpService> service)
      : peer_(std::move(peer)), service_(std::move(service)) {
    peer_.read(self(), RequestFramer{limits().max_head_bytes, limits().max_body_bytes});
    allow(limits().idle_timeout, {});
  }

  void on(HeadAwaited) { allow(limits().head_timeout, {"headers"}); }

  void on(BodyAwaited body) {
    if (body.expects_continue) peer_.write("HTTP/1.1 100 Continue\r\n\r\n");
    allow(limits().body_timeout, {"body"});
  }

  Task<> on(ParsedRequest&& parsed) {
    deadline_.cancel();
    parsed.request.remote_address = client_;
    const ResponseForm form{parsed.request.method == "HEAD", parsed.keeps_alive,
                            parsed.is_http_1_0};
    std::optional<http::Response> response;
    try {
      HttpSite::Outcome outcome = service_->site.answer(parsed.request);
      if (auto* task = std::get_if<Task<http::Response>>(&outcome)) {
        response = co_await timeout_after(limits().handler_timeout, std::move(*task));
      } else {
        response = std::get<http::Response>(std::move(outcome));
      }
    } catch (...) {
      response = response_to_failure(std::current_exception());
    }
    write_response(peer_, *response, form);
    if (response->takeover()) {
      hand_over(response->takeover());
    } else if (form.keeps_alive) {
      allow(limits().idle_timeout, {});
    } else {
      stop();
    }
  }

  void on(const BadHttp& fault) {
    write_response(peer_, http::text(fmt::format("{}\n", fault.what()), fault.status), {});
    stop();
  }

  void on(Stalled stalled) {
    if (stalled.part.empty()) {
      stop();
    } else {
      on(BadHttp{408, fmt::format("timed out waiting for the request's {}", stalled.part)});
    }
  }

  void on(const net::Closed& closed) {
    if (closed.error) log::debug("an HTTP connection ended: {}", closed.reason);
    stop();
  }

 private:
  const http::Limits& limits() const { return service_->limits; }

  void allow(Delay time, Stalled otherwise) {
    deadline_.cancel();
    deadline_ = after(time, otherwise);
  }

  void hand_over(const http::Response::Takeover& takeover) {
    stop();
    Stream& stream = *stream_of(peer_);
    stream.drop_reader();
    stream.update_input();
    takeover(std::move(peer_));
  }

  net::Connection peer_;
  std::optional<net::Address> client_ = peer_.remote_address();
  std::shared_ptr<const HttpService> service_;
  Timer deadline_;
};

}  // namespace
}  // namespace detail

namespace net::http {

Task<Server> serve(ServeOptions options, Routes routes, Limits limits) {
  return net::serve<detail::HttpConnection>(
      std::move(options), std::make_shared<const detail::HttpService>(
                              detail::HttpService{detail::HttpSite{std::move(routes)}, limits}));
}

Task<Server> serve(Address address, Routes routes, Limits limits) {
  return http::serve(ServeOptions{.address = std::move(address)}, std::move(routes), limits);
}

}  // namespace net::http
}  // namespace troupe
