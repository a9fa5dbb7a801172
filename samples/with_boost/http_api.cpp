// Notes, kept by an actor, behind an HTTP API. Try `http_api 127.0.0.1:8080`, and then
// `curl -X PUT -d milk 127.0.0.1:8080/notes/shopping` and `curl 127.0.0.1:8080/notes/shopping`.

#include <cstdio>
#include <exception>
#include <map>
#include <troupe/net/http.hpp>

namespace http = troupe::net::http;

struct Save {
  std::string name;
  std::string text;
};
struct Load {
  std::string name;
};

class Notes : public troupe::Actor<Notes> {
 public:
  void on(Save note) {
    if (notes_.size() == 1000 && !notes_.contains(note.name)) {
      throw troupe::Refused("there is room for 1000 notes");
    }
    notes_[note.name] = std::move(note.text);
  }

  std::optional<std::string> on(const Load& note) const {
    const auto found = notes_.find(note.name);
    return found == notes_.end() ? std::nullopt : std::optional{found->second};
  }

 private:
  std::map<std::string, std::string> notes_;
};

troupe::Task<> app(troupe::net::Address address) {
  const auto notes = troupe::spawn<Notes>();

  http::Routes routes;
  routes.get("/healthz", http::text("ok\n"));
  routes.get("/hello", [](const http::Request& request) {
    return http::text(fmt::format("hello, {}\n", request.query("name").value_or("world")));
  });
  routes.get("/notes/{name}", [notes](http::Request request) -> troupe::Task<http::Response> {
    const auto text = co_await notes.ask(Load{request.param("name")});
    co_return text ? http::text(*text) : http::text("no such note\n", 404);
  });
  routes.put("/notes/{name}", [notes](http::Request request) -> troupe::Task<http::Response> {
    co_await notes.ask(Save{request.param("name"), request.body.to_string()});
    co_return http::Response{204};
  });

  auto server = co_await http::serve(address, routes, {.max_body_bytes = 1'000'000});
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on http://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:0"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "http_api: {}\n", error.what());
  return 1;
}
