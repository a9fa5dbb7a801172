#include <openssl/err.h>

#include <fstream>

#include "../certificates.hpp"
#include "troupe/net/process.hpp"

namespace {
namespace tls {

using aids::receive_text;
using aids::tls_server;
using aids::tls_trusting;
using testing::AllOf;
using testing::HasSubstr;
using troupe::Task;
namespace net = troupe::net;

Task<net::Server> serve_mirror(const net::Tls& tls) {
  return net::serve<aids::Mirror>({.address = aids::any_port, .connection = {.filter = tls}});
}

Task<net::Connection> dial(const net::Server& server, const net::Tls& tls) {
  return net::connect(server.address(), {.timeout = aids::patience, .connection = {.filter = tls}});
}

Task<std::string> echo_or_error(const net::Server& server, net::TlsClientOptions options) {
  try {
    net::Connection client = co_await dial(server, co_await net::Tls::client(options));
    client.write("echo");
    co_return co_await receive_text(client, 4);
  } catch (const std::system_error& failure) {
    co_return failure.what();
  }
}

Task<std::error_code> code_from(Task<std::optional<troupe::Bytes>> receiving) {
  try {
    co_await std::move(receiving);
  } catch (const std::system_error& failure) {
    co_return failure.code();
  }
  co_return std::error_code{};
}

/// What another TLS client prints about its handshake.
Task<std::string> report_of_openssl(const net::Server& server, const std::string& identity) {
  const net::Command client{
      .program = "openssl",
      .arguments = {"s_client", "-connect", server.address().to_string(), "-cert", identity}};
  co_return (co_await net::capture(client)).output;
}

class Tls : public testing::Test {
 protected:
  aids::Certificates certificates;
  std::string identity = certificates.make("server", "IP:127.0.0.1,DNS:*.site.test");
};

TEST_F(Tls, CarriesMegabytesBothWaysAndAHalfClose) {
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const auto server = co_await serve_mirror(co_await tls_server(identity));
    net::Connection client = co_await dial(server, co_await tls_trusting(identity));
    const std::string text = aids::numbered_lines(30'000);
    client.write(text);
    client.shutdown_write();
    EXPECT_TRUE(co_await receive_text(client) == text);
  });
}

TEST_F(Tls, AClientChecksTheChainAndTheName) {
  const std::string elsewhere = certificates.make("elsewhere", "DNS:other.test");
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto server = co_await serve_mirror(co_await tls_server(identity));
    const auto impostor = co_await serve_mirror(co_await tls_server(elsewhere));
    EXPECT_EQ(co_await echo_or_error(server, {identity, "WWW.site.test."}), "echo");
    EXPECT_THAT(co_await echo_or_error(server, {}), HasSubstr("not trusted: self"));
    EXPECT_THAT(co_await echo_or_error(server, {elsewhere}), HasSubstr("not trusted"));
    EXPECT_THAT(co_await echo_or_error(server, {identity, "a.b.site.test"}), HasSubstr("mismatch"));
    EXPECT_THAT(co_await echo_or_error(impostor, {elsewhere}), HasSubstr("IP address mismatch"));
  });
}

TEST_F(Tls, AServerCanDemandACertificate) {
  const std::string member = certificates.make("member");
  const std::string stranger = certificates.make("stranger");
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto server =
        co_await serve_mirror(co_await net::Tls::server({identity, identity, member}));
    EXPECT_EQ(co_await echo_or_error(server, {identity, "", member, member}), "echo");
    EXPECT_THAT(co_await echo_or_error(server, {identity}), HasSubstr("certificate required"));
    EXPECT_THAT(co_await echo_or_error(server, {identity, "", stranger, stranger}),
                HasSubstr("unknown ca"));
  });
}

TEST_F(Tls, AnIntermediateAuthorityIsEnoughToTrustWhatItIssuedAndNoMore) {
  const std::string root = certificates.make("root");
  const std::string ours = certificates.issue("ours", root);
  const std::string theirs = certificates.issue("theirs", root);
  const std::string member = certificates.issue("member", ours);
  const std::string stranger = certificates.issue("stranger", theirs);
  std::ofstream{stranger, std::ios::app} << std::ifstream{theirs}.rdbuf();
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto server = co_await serve_mirror(co_await tls_server(member));
    const auto impostor = co_await serve_mirror(co_await tls_server(stranger));
    EXPECT_EQ(co_await echo_or_error(server, {ours}), "echo");
    EXPECT_EQ(co_await echo_or_error(impostor, {root}), "echo");
    EXPECT_THAT(co_await echo_or_error(impostor, {ours}), HasSubstr("not trusted"));

    const auto club = co_await serve_mirror(co_await net::Tls::server({identity, identity, ours}));
    EXPECT_EQ(co_await echo_or_error(club, {identity, "", member, member}), "echo");
    EXPECT_THAT(co_await echo_or_error(club, {identity, "", stranger, stranger}),
                HasSubstr("unknown ca"));
  });
}

TEST_F(Tls, AServerNamesTheAuthoritiesThatItTrustsUnlessTheyAreTooMany) {
  const std::string member = certificates.make("member");
  const std::string authorities = certificates.make("first");
  std::ofstream{authorities, std::ios::app} << std::ifstream{member}.rdbuf();
  std::string long_name;
  for (int i = 0; i < 100; ++i) long_name += "/OU=" + std::string(60, 'x');
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const net::Tls tls = co_await net::Tls::server({identity, identity, authorities});
    const auto server = co_await serve_mirror(tls);
    EXPECT_THAT(co_await report_of_openssl(server, member),
                AllOf(HasSubstr("Acceptable client certificate CA names"), HasSubstr("first\n"),
                      HasSubstr("member\n")));

    for (int i = 0; i < 10; ++i) {
      const std::string flags = fmt::format("-nodes -subj /CN={}{}", i, long_name);
      const std::string another = certificates.make("another", "DNS:x", flags);
      std::ofstream{authorities, std::ios::app} << std::ifstream{another}.rdbuf();
    }
    co_await tls.reload();
    EXPECT_THAT(co_await report_of_openssl(server, member), HasSubstr("No client certificate CA"));
    EXPECT_EQ(co_await echo_or_error(server, {identity, "", member, member}), "echo");
  });
}

TEST_F(Tls, ReloadingFromOtherFilesKeepsTheOtherOptions) {
  const std::string member = certificates.make("member");
  const std::string renewed = certificates.make("renewed");
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const net::Tls tls = co_await net::Tls::server({identity, identity, member});
    const auto server = co_await serve_mirror(tls);
    EXPECT_THAT(co_await aids::error_from<std::system_error>(tls.reload(renewed, identity)),
                HasSubstr("mismatch"));
    co_await tls.reload();
    EXPECT_EQ(co_await echo_or_error(server, {identity, "", member, member}), "echo");

    co_await tls.reload(renewed, renewed);
    co_await tls.reload();
    for (int shard = 0; shard < 2; ++shard) {
      EXPECT_EQ(co_await echo_or_error(server, {renewed, "", member, member}), "echo");
    }
    EXPECT_THAT(co_await echo_or_error(server, {renewed}), HasSubstr("certificate required"));
  });
}

TEST_F(Tls, ReloadingDropsNobodyAndAFailedReloadChangesNothing) {
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const net::Tls tls = co_await tls_server(identity);
    const net::Tls trusting_old = co_await tls_trusting(identity);
    const auto server = co_await serve_mirror(tls);
    std::ofstream{identity} << "half written";
    EXPECT_THAT(co_await aids::error_from<std::system_error>(tls.reload()), HasSubstr(identity));
    net::Connection veteran = co_await dial(server, trusting_old);

    certificates.make("server");
    co_await tls.reload();
    EXPECT_EQ(co_await echo_or_error(server, {identity}), "echo");
    EXPECT_THAT(co_await aids::error_from<std::system_error>(dial(server, trusting_old)),
                HasSubstr("not trusted"));
    veteran.write("still");
    EXPECT_EQ(co_await receive_text(veteran, 5), "still");
  });
}

TEST_F(Tls, NamesTheFileThatItCannotUse) {
  const std::string other = certificates.make("other");
  const std::string locked = certificates.make("locked", "DNS:x", "-passout pass:words");
  const std::pair<net::TlsServerOptions, std::string> faults[] = {
      {{identity + ".missing", identity}, ".missing': No such file"},
      {{identity, other}, other + "': key values mismatch"},
      {{locked, locked}, "passphrase-protected key '" + locked},
      {{identity, identity, other + ".ca"}, "authorities '" + other},
  };
  troupe::run({.shards = 1}, [&]() -> Task<> {
    for (const auto& [options, complaint] : faults) {
      EXPECT_THAT(co_await aids::error_from<std::system_error>(net::Tls::server(options)),
                  HasSubstr(complaint));
    }
  });
}

TEST_F(Tls, EndOfInputWithoutCloseNotifyIsAnErrorAfterTheData) {
  troupe::run({.shards = 1}, [&]() -> Task<> {
    // Two plain pairs, with the bytes passed on by hand, so that the stream can be cut.
    auto near = co_await aids::connected_ends();
    auto far = co_await aids::connected_ends();
    near.client.set_filter((co_await net::Tls::client({identity, "127.0.0.1"})).make_filter());
    far.server.set_filter((co_await tls_server(identity)).make_filter());
    const auto relay = [](net::Connection& from, net::Connection& to) -> Task<> {
      while (const auto bytes = co_await from.receive()) to.write(*bytes);
    };
    near.client.write("all of it");
    const auto heard =
        co_await troupe::when_any(relay(near.server, far.client), relay(far.client, near.server),
                                  receive_text(far.server, 9));
    EXPECT_EQ(std::get<2>(heard), "all of it");
    far.client.shutdown_write();
    EXPECT_EQ(co_await code_from(far.server.receive()), net::TlsError::truncated);
    near.server.write(std::string{"\x17\x03\x03"} + '\0' + '\x20' + std::string(32, 'x'));
    EXPECT_EQ(co_await code_from(near.client.receive()), net::TlsError::bad_record);
  });
}

TEST_F(Tls, AHandshakeThatIsWrongOrLateEndsThatConnection) {
  troupe::run({.shards = 1}, [&]() -> Task<> {
    auto plain = co_await aids::connected_ends({.filter = co_await tls_server(identity)});
    plain.client.write("GET / HTTP/1.1\r\n\r\n");
    EXPECT_THAT(co_await aids::error_from<std::system_error>(plain.server.receive()),
                AllOf(HasSubstr("handshake failed"), HasSubstr("http request")));

    const net::TlsServerOptions hasty{identity, identity, "", std::chrono::milliseconds{5}};
    auto silent = co_await aids::connected_ends({.filter = co_await net::Tls::server(hasty)});
    EXPECT_EQ(co_await code_from(silent.server.receive()), net::TlsError::handshake_timeout);
    EXPECT_EQ(co_await receive_text(silent.client), "");
  });
}

TEST_F(Tls, WritingToADeadPeerIsAnErrorAndNotASignal) {
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const net::ConnectionOptions accepted{.filter = co_await tls_server(identity)};
    const net::ConnectionOptions dialled{.filter = co_await tls_trusting(identity)};
    auto ends = co_await aids::connected_ends(accepted, dialled);
    co_await ends.server.established();
    ends.client.abort();
    std::string error = "no exception";
    while (error == "no exception") {
      ends.server.write("anyone?");
      error = co_await aids::error_from<std::system_error>(ends.server.drained());
    }
    EXPECT_NE(co_await code_from(ends.server.receive()), std::error_code{});
  });
}

TEST_F(Tls, IgnoresErrorsThatOtherCodeLeftOnTheThread) {
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto server = co_await serve_mirror(co_await tls_server(identity));
    net::Connection client = co_await dial(server, co_await tls_trusting(identity));
    // It arrives in pieces, so some reads end in WANT_READ, which a stale error would hide.
    const std::string text = aids::numbered_lines(5000);
    client.write(text);
    for (std::size_t heard = 0; heard < text.size();) {
      ERR_raise(ERR_LIB_SSL, ERR_R_INTERNAL_ERROR);
      heard += (co_await client.receive()).value().size();
    }
  });
}

}  // namespace tls
}  // namespace
