#include "web/site.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "actors/session.hpp"
#include "protocol/text.hpp"
#include "troupe/net/http.hpp"
#include "troupe/net/websocket.hpp"
#include "troupe/observe.hpp"
#include "web/page_files.hpp"

namespace chat {
namespace {

namespace net = troupe::net;
namespace http = troupe::net::http;

constexpr std::size_t messages_on_opening = 50;

http::Response page_file(std::string_view type, std::string_view content) {
  return http::Response{200, fmt::format("{}; charset=utf-8", type), troupe::Bytes{content}}
      .header("Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
              "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
              "require-trusted-types-for 'script'")
      .header("X-Content-Type-Options", "nosniff")
      .header("Referrer-Policy", "no-referrer")
      .header("Cache-Control", "no-cache");
}

template <class Wanted>
Wanted checked_or_refused(Wanted wanted) {
  const Command command = checked(std::move(wanted));
  if (const auto* invalid = std::get_if<command::Invalid>(&command))
    throw troupe::Refused(invalid->reason);
  return std::get<Wanted>(command);
}

/// From `/ws?nick=NAME&room=ROOM&after=SEQ`.
Opening opening_of(const http::Request& request) {
  Opening opening;
  if (const auto nick = request.query("nick"))
    opening.nick = checked_or_refused(command::Nick{*nick}).nick;
  opening.join =
      checked_or_refused(command::Join{request.query("room").value_or(lobby), messages_on_opening});
  if (const auto after = request.query("after")) {
    const char* last = after->data() + after->size();
    const auto [end, error] = std::from_chars(after->data(), last, opening.join.after);
    if (error != std::errc{} || end != last) throw troupe::Refused("after must be a whole number");
    opening.join.count = max_history;
  }
  return opening;
}

bool is_loopback(std::string_view host) {
  const bool is_number = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return host == "localhost" || host.ends_with(".localhost") || host == "::1" || host == "[::1]" ||
         (is_number && host.starts_with("127."));
}

// Any site can point its own name at 127.0.0.1, and its pages then pass the Origin check. They
// cannot add the header that a proxy does.
bool may_be_rebound(const http::Request& request, const std::vector<std::string>& origins) {
  if (!request.headers.get("Origin") || request.headers.get("X-Forwarded-For")) return false;
  const std::string host = lower_case(request.headers.get("Host").value_or(""));
  const std::size_t end_of_name = host.ends_with(']') ? std::string::npos : host.rfind(':');
  return !is_loopback(host.substr(0, end_of_name)) &&
         std::ranges::none_of(origins, [&host](const std::string& origin) {
           const std::string allowed = lower_case(origin);
           return allowed.ends_with("//" + host) || allowed.ends_with("//" + host + "/");
         });
}

troupe::Task<http::Response> health(SharedHouse house) {
  try {
    co_await house->history.ask(Read{lobby});
    co_await house->directory.ask(ListNicks{});
    const std::string error = co_await house->history.ask(CheckStorage{});
    if (error.empty()) co_return http::text("ok\n");
    co_return http::text(fmt::format("messages cannot be stored: {}\n", error), 503);
  } catch (const troupe::Refused& refusal) {
    co_return http::text(fmt::format("{}\n", refusal.what()), 503);
  }
}

troupe::Task<http::Response> metrics(SharedHouse house, http::Request request) {
  if (house->doorkeeper) {
    const std::string credentials{request.headers.get("Authorization").value_or("")};
    constexpr std::string_view scheme = "bearer ";
    try {
      if (!lower_case(credentials).starts_with(scheme)) {
        throw troupe::Refused("send the password as Authorization: Bearer PASSWORD");
      }
      co_await pass(house->doorkeeper, {request.remote_address, credentials.substr(scheme.size())});
    } catch (const troupe::Refused& refusal) {
      co_return http::text(fmt::format("{}\n", refusal.what()), 401)
          .header("WWW-Authenticate", "Bearer");
    }
  }

  troupe::Metrics all = co_await troupe::metrics();
  const std::vector<RoomSize> rooms = co_await house->directory.ask(ListRooms{});
  std::size_t clients = 0;
  for (const RoomSize& room : rooms) clients += room.clients;
  all.gauge("chat_clients", "Clients in a room.", clients);
  all.gauge("chat_rooms", "Rooms with anyone in them.", rooms.size());
  all.counter("chat_messages_total", "Messages from this process's clients that were stored.",
              house->tally->stored.load());
  all.counter("chat_store_failures_total",
              "Messages that were refused as they could not be stored.",
              house->tally->failed.load());
  co_return http::text(to_prometheus(all)).header("Content-Type", troupe::prometheus_content_type);
}

}  // namespace

troupe::Task<net::Server> serve_site(net::ServeOptions options, SharedHouse house,
                                     std::vector<std::string> origins) {
  const net::WebSocketOptions websocket{.max_message_bytes = max_json_bytes,
                                        .origins = std::move(origins)};
  const bool relies_on_being_local =
      is_loopback(options.address.host()) && !house->doorkeeper && !options.connection.filter;
  const auto open_session = [=](const http::Request& request) {
    if (relies_on_being_local && may_be_rebound(request, websocket.origins)) {
      return http::text("open this chat as localhost, or allow its other name with --origin\n",
                        403);
    }
    const auto opened = [house, opening = opening_of(request)](net::WebSocket peer) {
      troupe::spawn<Session>(std::move(peer), house, opening);
    };
    return net::accept_websocket(request, opened, websocket);
  };

  http::Routes routes;
  for (const auto& [path, type, content] : page_files) routes.get(path, page_file(type, content));
  routes.get("/ws", open_session)
      .get("/healthz", [house](const http::Request&) { return health(house); })
      .get("/metrics",
           [house](http::Request request) { return metrics(house, std::move(request)); });
  return http::serve(std::move(options), std::move(routes), {.max_body_bytes = max_line_bytes});
}

}  // namespace chat
