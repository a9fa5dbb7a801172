#include "troupe/net/connection.hpp"

#include "stream/stream.hpp"

namespace troupe::net {
namespace {

template <class Query>
std::optional<Address> address_of_stream(const detail::StreamRef& stream, Query query) {
  if (!stream) return std::nullopt;
  if (stream->is_bound()) stream->bind();
  const Handle* socket = stream->socket();
  if (socket == nullptr) return std::nullopt;
  const std::optional<Endpoint> endpoint = (detail::this_driver().*query)(*socket);
  if (!endpoint) return std::nullopt;
  return without_mapping(*endpoint);
}

Task<std::optional<Bytes>> receive_chunk(detail::StreamRef stream) {
  Chunks chunks;
  std::optional<Data> data = co_await detail::pull_message(std::move(stream), chunks);
  if (!data) co_return std::nullopt;
  co_return std::move(data->content);
}

}  // namespace

bool Writer::is_writable() const {
  if (!stream_ || stream_->is_detached()) return false;
  stream_->bind();
  return stream_->is_writable();
}

void Writer::write(std::string_view bytes) const {
  if (is_writable()) stream_->write(bytes);
}

void Writer::write(Bytes bytes) const {
  if (is_writable()) stream_->write(std::move(bytes));
}

void Writer::shutdown_write() const {
  if (is_writable()) stream_->shutdown_write();
}

void Writer::abort(std::error_code error) const {
  if (!stream_ || stream_->is_detached()) return;
  stream_->bind();
  stream_->abort(error);
}

Connection::~Connection() {
  if (stream_) detail::Stream::abandon(std::move(stream_));
}

const detail::StreamRef& Connection::bound() const {
  if (!stream_) throw Misuse("this Connection is empty: it was moved from, or never connected");
  stream_->bind();
  return stream_;
}

ConnectionId Connection::id() const { return stream_ ? stream_->id() : ConnectionId{}; }

std::optional<Address> Connection::remote_address() const {
  return address_of_stream(stream_, &Driver::remote_endpoint);
}

std::optional<Address> Connection::local_address() const {
  return address_of_stream(stream_, &Driver::local_endpoint);
}

void Connection::set_reader(Id actor, std::unique_ptr<detail::StreamReader> reader) {
  bound()->set_reader(actor, std::move(reader));
}

Task<std::optional<Bytes>> Connection::receive() { return receive_chunk(bound()); }

void Connection::pause_reading() { bound()->set_paused(true); }

void Connection::resume_reading() { bound()->set_paused(false); }

void Connection::write(std::string_view bytes) {
  bound()->require_not_shut_down();
  stream_->write(bytes);
}

void Connection::write(Bytes bytes) {
  bound()->require_not_shut_down();
  stream_->write(std::move(bytes));
}

Task<> Connection::drained(Delay patience) {
  return detail::Stream::drained(bound(), patience.length());
}

std::size_t Connection::unsent_bytes() const {
  return stream_ && stream_->is_bound() ? bound()->unsent_bytes() : 0;
}

bool Connection::is_writable() const {
  return stream_ && (!stream_->is_bound() || bound()->is_writable());
}

Writer Connection::writer() { return Writer{bound()}; }

void Connection::shutdown_write() {
  bound()->forbid_writes();
  stream_->shutdown_write();
}

void Connection::abort() { bound()->abort(Error::aborted); }

void Connection::set_idle_timeout(Delay limit) { bound()->set_idle_timeout(limit.length()); }

void Connection::set_filter(std::unique_ptr<Filter> filter) {
  bound()->set_filter(std::move(filter));
}

Task<> Connection::established() { return detail::Stream::established(bound()); }

}  // namespace troupe::net

const troupe::detail::StreamRef& troupe::detail::stream_of(net::Connection& connection) {
  return connection.bound();
}
