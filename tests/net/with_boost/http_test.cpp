#include "troupe/net/http.hpp"

#include <filesystem>
#include <fstream>
#include <random>

#include "../stream_aids.hpp"

namespace {
namespace http_server {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using troupe::Task;
namespace net = troupe::net;
namespace http = net::http;

class Numberer : public troupe::Actor<Numberer> {
 public:
  http::Response on(const http::Request&) { return http::text(std::to_string(++count_)); }

 private:
  int count_ = 0;
};

http::Routes test_routes() {
  http::Routes routes;
  routes.get("/", http::html("home"));
  routes.get("/count", troupe::spawn_on<Numberer>(troupe::shard_count() - 1));
  routes.get("/big", http::text(std::string(1'000'000, 'x')));
  routes.post("/echo", [](const http::Request& request) {
    return http::text(
        fmt::format("{}|{}", request.headers.get("x-tag").value_or("-"), request.body.view()));
  });
  routes.get("/users/{id}/files/{path...}", [](const http::Request& request) {
    return http::text(fmt::format("{}|{}|{}", request.param("id"), request.param("path"),
                                  request.query("q").value_or("-")));
  });
  routes.get("/slow/{word}", [](const http::Request& request) -> Task<http::Response> {
    co_await troupe::sleep(2ms);
    co_return http::text(request.param("word"));
  });
  routes.get("/go", [](const http::Request& request) {
    return http::redirect(request.query("to").value_or("/"));
  });
  routes.get("/refuse",
             [](const http::Request&) -> http::Response { throw troupe::Refused("no"); });
  routes.get("/throw", [](const http::Request&) -> Task<http::Response> {
    co_await troupe::sleep(0ms);
    throw std::runtime_error("secret");
  });
  routes.get("/gone", troupe::Ref<Numberer>{});
  return routes;
}

/// The responses, without their dates.
Task<std::string> exchange(const net::Server& server, std::string requests) {
  net::Connection client = co_await net::connect(server.address());
  client.write(requests);
  client.shutdown_write();
  std::string text = co_await aids::receive_text(client);
  for (std::size_t at = 0; (at = text.find("\r\nDate: ", at)) != std::string::npos;) {
    text.erase(at, text.find('\r', at + 1) - at);
  }
  co_return text;
}

std::string request(std::string_view start, std::string_view rest = "\r\n") {
  return fmt::format("{} HTTP/1.1\r\nHost: test\r\n{}", start, rest);
}

std::string ok(std::string_view body) {
  return fmt::format(
      "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n\r\n{}",
      body.size(), body);
}

using Exchanges = std::vector<std::pair<std::string, testing::Matcher<std::string>>>;

void expect_answers(const Exchanges& exchanges, const http::Limits& limits = {}) {
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const auto server = co_await http::serve(aids::any_port, test_routes(), limits);
    for (const auto& [sent, answer] : exchanges) {
      EXPECT_THAT(co_await exchange(server, sent), answer) << sent.substr(0, 200);
    }
  });
}

TEST(Http, RoutesByMethodAndPathAndDecodesParameters) {
  expect_answers({
      {request("GET /users/a%2Fb/files/x/y%20z?p=1&q=a+b%26c"), ok("a/b|x/y z|a b&c")},
      {request("GET /%75sers/100%/files/"), ok("100%||-")},
      {request("GET http://elsewhere/users/1/files/2?q"), ok("1|2|")},
      {"\r\n" + request("GET /count"), ok("1")},
      {request("GET /users//files/x"), StartsWith("HTTP/1.1 404")},
      {request("GET /count/"), StartsWith("HTTP/1.1 404")},
      {request("DELETE /"), AllOf(StartsWith("HTTP/1.1 405"), HasSubstr("Allow: GET, HEAD\r\n"))},
      {request("HEAD /big"), EndsWith("Content-Length: 1000000\r\n\r\n")},
  });
}

TEST(Http, AnswersPipelinedRequestsInOrderWhileHandlersSuspend) {
  expect_answers({{request("GET /slow/a") + request("GET /count") + request("GET /slow/b") +
                       request("POST /echo", "Content-Length: 1\r\n\r\nc") + request("GET /count"),
                   ok("a") + ok("1") + ok("b") + ok("-|c") + ok("2")}});
}

TEST(Http, PipelinedResponsesWaitForTheClientRatherThanMeetTheWriteLimit) {
  std::string requests;
  for (int count = 0; count < 40; ++count) requests += request("GET /big");
  const auto size = [](const std::string& text) { return text.size() / 1'000'000; };
  expect_answers({{requests, testing::ResultOf(size, 40U)}});
}

TEST(Http, KeepsAConnectionOnlyIfTheClientWantsTo) {
  const auto closes = AllOf(HasSubstr("Connection: close\r\n"), EndsWith("first"));
  const std::string second = request("GET /slow/second");
  expect_answers({
      {request("GET /slow/first", "Connection: Close\r\n\r\n") + second, closes},
      {"GET /slow/first HTTP/1.0\r\n\r\n" + second, closes},
      {"GET /slow/first HTTP/1.0\r\nConnection: keep-alive\r\n\r\n" + second,
       AllOf(HasSubstr("Connection: keep-alive\r\n"), EndsWith("second"))},
  });
}

TEST(Http, ReadsChunkedBodiesAndIgnoresTheirTrailers) {
  expect_answers({{request("POST /echo",
                           "Transfer-Encoding: Chunked\r\n\r\n"
                           "2;x=y\r\nab\r\nA\r\n0123456789\r\n0\r\nX-Tag: forged\r\n\r\n") +
                       request("POST /echo", "X-TAG:  real \r\n\r\n"),
                   ok("-|ab0123456789") + ok("real|")}});
}

TEST(Http, InvitesABodyThatIsHeldBack) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const auto server = co_await http::serve(aids::any_port, test_routes());
    net::Connection client = co_await net::connect(server.address());
    client.write(request("POST /echo", "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n"));
    EXPECT_EQ(co_await aids::receive_text(client, 25), "HTTP/1.1 100 Continue\r\n\r\n");
    client.write("hi");
    client.shutdown_write();
    EXPECT_THAT(co_await aids::receive_text(client), EndsWith("-|hi"));
  });
}

TEST(Http, RefusesBadRequestsWithAReasonAndReadsNothingAfterThem) {
  const std::string chunked = "Transfer-Encoding: chunked\r\n";
  const std::tuple<std::string, int, std::string> faults[] = {
      {"GET / HTTP/1.1\nHost: test\n\n", 400, "CRLF"},
      {"GET / HTTP/1.1\r\n\r\n", 400, "Host"},
      {"GET / HTTP/2.0\r\n\r\n", 400, "version"},
      {"\x16\x03\x01", 400, "TLS"},
      {request("GET /", "Host: other\r\n\r\n"), 400, "Host"},
      {request("GET relative"), 400, "path"},
      {request("GET /", "Bad Name: x\r\n\r\n"), 400, "field"},
      {request("POST /echo", "Content-Length: -1\r\n\r\n"), 400, "Content-Length"},
      {request("POST /echo", "Content-Length: 1\r\nContent-Length: 2\r\n\r\n"), 400, "Length"},
      {request("POST /echo", chunked + "Content-Length: 5\r\n\r\n0\r\n\r\n"), 400, "Length"},
      {request("POST /echo", "Transfer-Encoding: gzip\r\n\r\n"), 400, "chunked"},
      {request("POST /echo", "Transfer-Encoding: gzip, chunked\r\n\r\n"), 501, "chunked"},
      {request("POST /echo", chunked + "\r\nzz\r\n"), 400, "chunk"},
      {request("POST /echo", chunked + "\r\n1;" + std::string(2000, 'x')), 400, "chunk"},
      {request("POST /echo", "Content-Length: 5000\r\n\r\n"), 413, "100 bytes"},
      {request("POST /echo", chunked + "\r\n65\r\n"), 413, "100 bytes"},
      {request("GET /" + std::string(1000, 'x')), 414, "1000 bytes"},
      {request("GET /", "Expect: more\r\n\r\n"), 417, "100-continue"},
      {request("GET /", "X: " + std::string(1000, 'x') + "\r\n\r\n"), 431, "1000 bytes"},
  };
  Exchanges exchanges{{"GET / HT", EndsWith("the request ends early\n")}};
  for (const auto& [sent, status, reason] : faults) {
    exchanges.emplace_back(sent + request("GET /"),
                           AllOf(StartsWith(fmt::format("HTTP/1.1 {} ", status)), HasSubstr(reason),
                                 HasSubstr("Connection: close"), Not(HasSubstr("home"))));
  }
  expect_answers(exchanges, {.max_head_bytes = 1000, .max_body_bytes = 100});
}

TEST(Http, TurnsAHandlersFailureIntoAStatusAndGoesOn) {
  const aids::CapturedLog log;
  const auto fails_with = [](std::string status) {
    return AllOf(StartsWith("HTTP/1.1 " + status), Not(HasSubstr("secret")), EndsWith("home"));
  };
  expect_answers({
      {request("GET /refuse"), AllOf(StartsWith("HTTP/1.1 400"), EndsWith("no\n"))},
      {request("GET /throw") + request("GET /"), fails_with("500")},
      {request("GET /gone") + request("GET /"), fails_with("503")},
      {request("GET /go?to=/%0d%0aSet-Cookie:+secret") + request("GET /"), fails_with("500")},
  });
  EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("secret")));
}

TEST(Http, RejectsHeadersAndRoutesThatCannotBeRight) {
  http::Response response = http::text("x");
  for (const auto& [name, value] : std::initializer_list<http::Header>{{"A", "b\r\nC: d"},
                                                                       {"A", {"\0", 1}},
                                                                       {"A: b", "c"},
                                                                       {"", "c"},
                                                                       {"content-length", "0"}}) {
    EXPECT_THROW(response.header(name, value), std::invalid_argument) << name;
  }
  response.header("content-type", "a/b").header("Vary", "A, B").header("vary", "c");
  EXPECT_EQ(response.headers().text(), "content-type: a/b\r\nVary: A, B\r\nvary: c\r\n");
  EXPECT_THAT(response.headers().list("VARY"), testing::ElementsAre("A", "B", "c"));
  for (const char* pattern : {"x", "/a{b}", "/{}", "/{a...}/b", "/{a}/{a}", "/a?b"}) {
    EXPECT_THROW(http::Routes{}.get(pattern, response), std::invalid_argument) << pattern;
  }
}

TEST(Http, ServesAssetsFromTheirFolderAloneAndRevalidatesThem) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::path{testing::TempDir()} / fmt::format("assets{}", std::random_device{}());
  fs::create_directories(root / "site/docs");
  for (const char* name : {"secret", "site/.secret", "site/a b.CSS", "site/docs/index.html"}) {
    std::ofstream{root / name} << name;
  }
  std::error_code where_links_are_not_allowed;
  fs::create_symlink(root / "secret", root / "site/link", where_links_are_not_allowed);

  troupe::run({.shards = 1}, [&]() -> Task<> {
    const std::string folder = (root / "site").string();
    http::Routes routes;
    routes.get("/s/{path...}", co_await http::assets(folder));
    const auto server = co_await http::serve(aids::any_port, routes);
    const std::string sheet = co_await exchange(server, request("GET /s/a%20b.CSS"));
    EXPECT_THAT(sheet, AllOf(HasSubstr("text/css"), EndsWith("site/a b.CSS")));
    const std::size_t tag = sheet.find('"');
    const std::string known = fmt::format("If-None-Match: \"x\", W/{}\r\n\r\n",
                                          sheet.substr(tag, sheet.rfind('"') + 1 - tag));
    EXPECT_THAT(co_await exchange(server, request("GET /s/a%20b.CSS", known)),
                AllOf(StartsWith("HTTP/1.1 304"), EndsWith("\r\n\r\n")));
    EXPECT_THAT(co_await exchange(server, request("GET /s/docs/", known)), EndsWith("index.html"));
    EXPECT_THAT(co_await exchange(server, request("GET /s/docs?a")), HasSubstr(" ./docs/?a\r\n"));
    for (const std::string path : {"../secret", "%2e%2e%2fsecret", ".secret", "link"}) {
      EXPECT_THAT(co_await exchange(server, request("GET /s/" + path)), StartsWith("HTTP/1.1 404"));
    }
    EXPECT_THAT(co_await aids::error_from<troupe::LimitReached>(http::assets(folder, 20)),
                HasSubstr("exceed 20 bytes"));
    EXPECT_THAT(co_await aids::error_from<troupe::Error>(http::assets(folder + "-missing")),
                HasSubstr("site-missing"));
  });
  fs::remove_all(root);
}

}  // namespace http_server
}  // namespace
