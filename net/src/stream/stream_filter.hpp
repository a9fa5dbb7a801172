#pragma once

#include <memory>

#include "stream/stream.hpp"

namespace troupe::detail {

/// Stands between a stream's own queues and its socket, and runs the user's filter there.
class StreamFilter final : public net::Wire {
 public:
  StreamFilter(Stream& stream, std::unique_ptr<net::Filter> filter)
      : stream_(stream), filter_(std::move(filter)) {}
  StreamFilter(const StreamFilter&) = delete;
  ~StreamFilter() = default;

  /// What the stream has not yet sent goes out as it is; what it has not yet framed is filtered.
  void start();
  /// Once the socket is closed.
  void stop();

  bool is_established() const { return is_established_; }
  bool is_shaking_hands() const { return !is_established_ && !has_failed_; }
  std::size_t unsent_bytes() const { return for_socket_.size(); }
  OutputQueue& for_socket() { return for_socket_; }

  void on_input(std::string_view bytes);
  void on_input_ended();
  /// Moves some of the stream's output, and then its end, through the filter.
  void pass_output();

 private:
  void establish() override;
  void send(std::string_view bytes) override;
  void deliver(std::string_view bytes) override;
  void end_input() override;
  void fail(std::error_code error, std::string reason) override;

  Stream& stream_;
  OutputQueue for_socket_;
  bool is_established_ = false;
  bool has_failed_ = false;
  bool has_ended_output_ = false;
  std::unique_ptr<net::Filter> filter_;
};

}  // namespace troupe::detail
