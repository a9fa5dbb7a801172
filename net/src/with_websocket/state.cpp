#include "with_websocket/state.hpp"

#include <fmt/format.h>

#include "with_websocket/keys.hpp"
#include "with_websocket/text.hpp"

namespace troupe::detail {

using net::CloseCode;

std::optional<FrameMask> mask_for(WebSocketRole role) {
  if (role == WebSocketRole::server) return std::nullopt;
  return random_frame_mask();
}

WebSocketState::WebSocketState(net::Connection upgraded, WebSocketRole its_role,
                               std::string agreed_protocol, const net::WebSocketOptions& options)
    : role(its_role),
      protocol(std::move(agreed_protocol)),
      connection(std::move(upgraded)),
      stream_(*stream_of(connection)),
      parser_(role == WebSocketRole::server, options.max_message_bytes),
      ping_interval_(options.ping_interval.length()),
      answer_timeout_(options.answer_timeout.length()) {
  wait(ping_interval_);
}

std::optional<net::WebSocketMessage> WebSocketState::next(net::Input& input) {
  if (input.size() != 0) has_heard_ = true;
  try {
    while (std::optional<WebSocketUnit> unit = parser_.next(input)) {
      if (unit->opcode < Opcode::close) {
        return {{std::move(unit->payload), unit->opcode == Opcode::binary, input.connection()}};
      }
      if (unit->opcode == Opcode::ping) send(Opcode::pong, unit->payload.view());
      if (unit->opcode == Opcode::close) {
        on_peer_close(unit->close_code, unit->payload.view());
        break;
      }
    }
  } catch (const std::system_error& fault) {
    const auto code = static_cast<CloseCode>(fault.code().value());
    close(code, fault.what());
    conclude(code, {fault.code(), fault.what()});
  }
  return std::nullopt;
}

void WebSocketState::send(Opcode opcode, std::string_view payload) {
  ByteBuffer frame;
  append_frame(frame, opcode, payload, mask_for(role));
  stream_.write(frame.take());
}

void WebSocketState::close(CloseCode code, std::string_view reason) {
  if (std::exchange(has_sent_close_, true)) return;
  std::string payload;
  if (code != CloseCode::none) {
    const auto number = static_cast<unsigned>(code);
    payload = {static_cast<char>(number >> 8), static_cast<char>(number)};
    reason = reason.substr(0, max_control_payload - payload.size());
    payload += reason.substr(0, valid_utf8_length(reason));
  }
  send(Opcode::close, payload);
  stream_.mute();
  wait(answer_timeout_);
}

void WebSocketState::take_leave() {
  if (stream_.is_detached()) return;
  const Cell* owner = this_stage().running;
  if (owner != nullptr && owner->is_doomed) {
    close(CloseCode::internal_error, {});
  } else {
    close(this_phase() == Phase::running ? CloseCode::normal : CloseCode::going_away, {});
  }
}

void WebSocketState::on_peer_close(CloseCode code, std::string_view reason) {
  peer_code = code;
  const bool is_orderly = has_sent_close_ || code == CloseCode::normal ||
                          code == CloseCode::going_away || code == CloseCode::none;
  const std::error_code error = is_orderly ? std::error_code{} : code;
  close(code, {});
  conclude(code, {error, reason.empty() && error ? error.message() : std::string{reason}});
}

void WebSocketState::conclude(CloseCode code, net::Closed verdict) {
  disarm();
  verdict.connection = stream_.id();
  verdict_ = std::make_unique<net::Closed>(std::move(verdict));
  stream_.refuse_input(code, verdict_->reason);
  stream_.shutdown_write();
}

net::Closed WebSocketState::explain(net::Closed of_connection) const {
  if (verdict_) return *verdict_;
  if (!of_connection.error || of_connection.error == net::Error::truncated_frame) {
    of_connection.error = CloseCode::abnormal;
    of_connection.reason = "the peer left without a close frame";
  }
  return of_connection;
}

void WebSocketState::wait(Duration time) {
  disarm();
  if (time != forever) arm(*here->alarms, time);
}

// The answer may be stuck behind output that the peer is still reading, or in input that this side
// has not looked at.
bool WebSocketState::is_silence_excused() {
  if (stream_.unsent_bytes() == 0) return !has_sent_close_ && !stream_.is_listening();
  return std::exchange(sends_seen_, stream_.sends()) != stream_.sends();
}

void WebSocketState::ring() {
  if (stream_.socket() == nullptr) return;
  if (std::exchange(has_heard_, false) && !has_sent_close_) {
    has_pinged_ = false;
    wait(ping_interval_);
  } else if (!has_sent_close_ && !std::exchange(has_pinged_, true)) {
    send(Opcode::ping, {});
    wait(answer_timeout_);
  } else if (is_silence_excused()) {
    wait(answer_timeout_);
  } else {
    const char* question = has_sent_close_ ? "the close frame" : "a ping";
    verdict_ = std::make_unique<net::Closed>(net::Closed{
        CloseCode::abnormal, fmt::format("the peer did not answer {}", question), stream_.id()});
    stream_.abort(CloseCode::abnormal);
  }
}

}  // namespace troupe::detail
