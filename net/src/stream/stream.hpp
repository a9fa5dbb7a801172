#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "stream/output_queue.hpp"
#include "troupe/core/driver.hpp"
#include "troupe/core/waiter.hpp"
#include "troupe/net/options.hpp"
#include "troupe/net/reader.hpp"

namespace troupe::detail {

class StreamHub;
class StreamFilter;

/// What the connections of one server share, across shards.
struct StreamSettings : net::ConnectionOptions {
  explicit StreamSettings(net::ConnectionOptions options) : ConnectionOptions(std::move(options)) {}
  /// Sets a TCP socket's options.
  void apply_to(const Handle& socket) const;

  std::atomic<std::size_t> open = 0;
};

/// Output that counts as written, but is still shared with other streams. A stream collects it
/// before it writes anything else, so it keeps its place.
class StreamFeed {
 public:
  virtual std::string_view waiting() const = 0;
  virtual void mark_collected() = 0;

 protected:
  ~StreamFeed() = default;
};

/// The state behind a Connection. Until `bind` it is plain data, and may change threads. From then
/// on only its shard touches it, and that shard's hub keeps it alive until `detach`, which is after
/// the Connection has gone and the last output has left.
///
/// Input waits in `inbox_` as bytes. At most one record at a time is on its way to the reader's
/// actor, and frames one message when it gets there.
///
/// There is one for each idle connection, so what is rarely needed lives in `Extras`.
class Stream final : public IoObserver, public Deferred, public Link<Stream> {
 public:
  /// `dialled` is null for an accepted connection.
  Stream(Handle socket, std::shared_ptr<StreamSettings> settings, const net::Address* dialled);
  ~Stream();

  // stream.cpp

  /// Throws `Misuse` if it belongs to another shard.
  void bind() {
    if (port_ != here->port || hub_ == nullptr) [[unlikely]] {
      bind_or_throw();
    }
  }
  bool is_bound() const { return port_ != unbound; }
  bool is_abandoned() const { return is_abandoned_; }
  bool is_detached() const { return is_bound() && hub_ == nullptr; }
  /// The socket, or null once it is closed.
  const Handle* socket() const;
  net::ConnectionId id() const { return id_; }
  /// Drops the output and closes the socket now. Input that has arrived is still delivered.
  void fail(std::error_code error);
  /// As `fail`, but so that the peer cannot mistake it for end of input.
  void reset(std::error_code error);
  /// As `reset`, and drops the input too.
  void abort(std::error_code error);
  void set_idle_timeout(Duration limit);
  void set_filter(std::unique_ptr<net::Filter> filter);
  static Task<> established(StreamRef stream);
  /// Before `bind`: the handle is one end of a pipe, so the other direction has ended already.
  void use_as_pipe(Direction direction);

  // stream_input.cpp

  void set_paused(bool paused);
  /// Whether all input has been framed, and more would be read.
  bool is_listening() const { return is_reading_ && is_starved_; }
  /// Starts or stops reading and delivering, to suit the state. Call it after any change.
  void update_input();

  // stream_delivery.cpp

  void set_reader(Id actor, std::unique_ptr<StreamReader> reader);
  /// Input waits for the next reader. Call `update_input` afterwards.
  void drop_reader();
  static Task<> pull(StreamRef stream, Framing& framing);
  /// For a framer: nothing more is to be framed.
  void refuse_input(std::error_code error, std::string reason);

  // stream_output.cpp

  bool is_writable() const { return output_state_ == OutputState::open; }
  template <class Content>
  void write(Content&& bytes) {
    if (!bytes.empty() && accepts_write()) output_->push(std::forward<Content>(bytes));
  }
  void forbid_writes() { is_shut_down_ = true; }
  void require_not_shut_down() const;
  std::size_t unsent_bytes() const;
  static Task<> drained(StreamRef stream, Duration patience);
  void shutdown_write();
  /// Ignores further writes, without telling the peer.
  void mute() { is_muted_ = true; }
  /// Grows whenever the system takes output, counting from the first call.
  std::uint64_t sends() { return extras().sends; }
  const StreamFeed* feed() const { return feed_; }
  void set_feed(StreamFeed* feed) { feed_ = feed; }
  void collect_feed();
  /// For work that runs at the end of the turn, and writes.
  void flush_now();

  // stream_closing.cpp

  /// The Connection has gone. Call it on any thread.
  static void abandon(StreamRef stream) noexcept;
  void detach() noexcept;

 private:
  friend StreamRef;
  friend StreamFilter;
  friend class StreamEvent;

  static constexpr std::uint32_t unbound = UINT32_MAX;

  enum class OutputState : std::uint8_t { open, ending, ended };

  struct Closing {
    Instant input_at;
    Instant progress_at;
    std::size_t bytes_left = SIZE_MAX;
  };

  struct Extras final : Alarm, Deferred {
    explicit Extras(Stream& owner);
    ~Extras();
    void ring() override;
    void run_deferred() noexcept override { stream.update_input(); }  // an overload has passed

    Stream& stream;
    std::error_code error;  ///< the first
    std::string reason;
    bool has_lost_output = false;
    Duration idle_timeout = forever;
    WaitQueue input_changed;
    WaitQueue output_changed;
    std::uint64_t sends = 0;  ///< that took something; shows progress
    std::unique_ptr<StreamFilter> filter;
    std::optional<Closing> closing;
  };

  void on_received(std::string_view bytes) override;
  void on_input_ended(std::error_code error) override;
  void on_sent(Sent sent) override;
  void run_deferred() noexcept override { flush(); }

  void bind_or_throw();
  Extras& extras();
  StreamFilter* filter() const { return extras_ ? extras_->filter.get() : nullptr; }
  std::error_code error() const { return extras_ ? extras_->error : std::error_code{}; }
  void note_error(std::error_code error, std::string reason = {});
  [[noreturn]] void throw_error() const;
  void note_activity();
  void check_idle();
  void close_socket();

  void add_input(std::string_view bytes);
  void end_input();
  bool is_held_back();

  void notify_consumer();
  void deliver_next();
  bool try_framing(Framing& framing);
  bool try_pulling(Framing& framing);

  bool accepts_write();
  void flush();
  bool is_backed_up() const;
  OutputQueue* socket_queue();
  void account(Sent sent);
  void finish_output();
  void drop_output();
  void cut_off(std::error_code error);

  void begin_closing();
  void continue_closing();
  void check_closing();

  std::atomic<std::uint32_t> references_ = 0;
  std::uint32_t port_ = unbound;
  net::ConnectionId id_;
  std::shared_ptr<StreamSettings> settings_;
  Handle unbound_socket_;
  StreamHub* hub_ = nullptr;
  StreamRef hub_membership_;
  IoChannel* channel_ = nullptr;
  Id consumer_;                           // the actor that reads or receives
  std::unique_ptr<StreamReader> reader_;  // null if it receives
  ByteBuffer inbox_;
  std::unique_ptr<OutputQueue> output_;  // borrowed from the hub while it holds anything
  std::unique_ptr<Extras> extras_;
  StreamFeed* feed_ = nullptr;

  std::uint32_t reader_number_ = 0;  // tells an event that was meant for a former reader
  OutputState output_state_ = OutputState::open;
  bool is_accepted_ : 1;
  bool is_abandoned_ : 1 = false;
  bool is_paused_ : 1 = false;
  bool is_reading_ : 1 = false;
  bool is_starved_ : 1 = true;  // the framer needs more than the inbox has
  bool is_event_posted_ : 1 = false;
  bool is_sending_ : 1 = false;
  bool is_muted_ : 1 = false;
  bool is_shut_down_ : 1 = false;     // by the application
  bool has_input_ended_ : 1 = false;  // nothing more goes into the inbox
  bool has_input_ended_cleanly_ : 1 = false;
  bool has_refused_input_ : 1 = false;
  bool has_socket_input_ended_ : 1 = false;
  bool has_delivered_closed_ : 1 = false;
  bool has_written_ : 1 = false;
  bool expects_answer_ : 1 = false;  // it has written since it last received
};

}  // namespace troupe::detail
