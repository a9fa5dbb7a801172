#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "troupe/core/driver.hpp"

namespace troupe::testing {

/// Records all that happens on a channel, and keeps sending what it was given.
struct Recorder final : IoObserver {
  explicit Recorder(Driver& owner) : driver(owner) {}
  ~Recorder() { close(); }

  void close() {
    if (channel != nullptr) driver.close(*std::exchange(channel, nullptr));
  }
  void send(std::string_view bytes) {
    unsent.emplace_back(bytes);
    flush();
  }
  void flush() {
    while (!sending && !unsent.empty() && !send_error) {
      const auto sent = driver.send(*channel, unsent);
      sending = !sent;
      if (sent) account(*sent);
    }
  }
  void account(Sent sent) {
    send_error = sent.error;
    while (!unsent.empty() && sent.count >= unsent.front().size()) {
      sent.count -= unsent.front().size();
      unsent.erase(unsent.begin());
    }
    if (sent.count != 0) unsent.front().remove_prefix(sent.count);
  }

  void on_accepted(Handle stream) override { handles.push_back(std::move(stream)); }
  void on_connected(Handle stream, std::error_code error) override {
    handles.push_back(std::move(stream));
    ended = error;
  }
  void on_received(std::string_view bytes) override {
    received += bytes;
    if (after_receiving) after_receiving();
  }
  void on_datagram(std::string_view bytes, const Endpoint& from) override {
    datagrams.push_back({from, Bytes{bytes}});
  }
  void on_input_ended(std::error_code error) override { ended = error; }
  void on_sent(Sent sent) override {
    sending = false;
    account(sent);
    flush();
  }
  void on_ready(Direction direction) override { ready.push_back(direction); }

  Driver& driver;
  IoChannel* channel = nullptr;
  std::function<void()> after_receiving;
  std::vector<Handle> handles;
  std::string received;
  std::vector<OutgoingDatagram> datagrams;
  std::vector<Direction> ready;
  std::optional<std::error_code> ended;
  std::vector<Bytes> unsent;
  std::error_code send_error;
  bool sending = false;
};

/// The driver that TROUPE_DRIVER names, with ways to make loopback sockets on it.
class DriverRig : public ::testing::Test {
 protected:
  template <class Condition>
  void run_until(Condition done) {
    while (!done()) {
      const auto start = std::chrono::steady_clock::now();
      if (!driver->wait(patience) && std::chrono::steady_clock::now() - start >= patience) {
        throw std::runtime_error("no event came");
      }
      driver->dispatch();
    }
  }

  Recorder& attach(Handle handle) {
    Recorder& recorder = recorders.emplace_back(*driver);
    recorder.channel = &driver->attach(std::move(handle), recorder);
    return recorder;
  }
  Recorder& reading(Handle handle) {
    Recorder& recorder = attach(std::move(handle));
    driver->start_input(*recorder.channel);
    return recorder;
  }
  Recorder& connect(const Endpoint& remote) {
    Recorder& attempt = recorders.emplace_back(*driver);
    attempt.channel = &driver->connect(remote, attempt);
    run_until([&] { return attempt.ended.has_value(); });
    attempt.close();
    return attempt;
  }
  Endpoint endpoint_of(const Recorder& socket) {
    return driver->local_endpoint(socket.channel->handle).value();
  }

  /// Both ends of a connection, both receiving.
  std::pair<Recorder*, Recorder*> connected_pair(const Endpoint& local = loopback()) {
    Recorder& listener = reading(driver->listen(local));
    Recorder& client = reading(std::move(connect(endpoint_of(listener)).handles.at(0)));
    run_until([&] { return !listener.handles.empty(); });
    listener.close();
    return {&client, &reading(std::move(listener.handles.at(0)))};
  }

  static Endpoint loopback() { return parse_ip("127.0.0.1").value(); }

  /// No stretch of it repeats soon, so loss and reordering show.
  static std::string pattern(std::size_t size) {
    std::string text;
    for (int number = 0; text.size() < size; ++number) {
      text.append(std::to_string(number)).append(250, '.');
    }
    text.resize(size);
    return text;
  }

  static constexpr std::chrono::seconds patience{60};
  std::unique_ptr<Driver> driver = make_driver();
  std::deque<Recorder> recorders;
};

}  // namespace troupe::testing
