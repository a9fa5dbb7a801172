#include "jetstream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "desk.hpp"
#include "troupe/core/sleep.hpp"

namespace troupe::cluster::detail {
namespace {

using Json = nlohmann::json;

constexpr std::chrono::milliseconds retry_pause{50};

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find_first_not_of(digits))) {
    bits = bits << 6 | static_cast<std::uint32_t>(digits.find(digit));
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

// As it is while it starts, or elects a leader.
bool is_busy(const Verdict& verdict) {
  constexpr std::uint64_t temporarily_unavailable = 10008;
  constexpr std::uint64_t stream_offline = 10118;
  const std::uint64_t code = verdict.number("/error/err_code");
  return code == temporarily_unavailable || code == stream_offline;
}

// What a node may want of a stream. Zero is no limit.
struct Shape {
  std::uint64_t replicas;
  std::uint64_t max_age;
  std::uint64_t max_bytes;
  std::uint64_t max_per_key;
  bool operator==(const Shape&) const = default;
};

Shape shape_in(const Verdict& info) {
  return {info.number("/config/num_replicas"), info.number("/config/max_age"),
          info.number("/config/max_bytes"), info.number("/config/max_msgs_per_subject")};
}

std::string config_of(const RawStream& stream, Form form, const Shape& shape) {
  const auto limit = [](std::uint64_t most) { return most == 0 ? Json(-1) : Json(most); };
  return Json{{"name", stream.name},
              {"subjects", Json::array({stream.subject_prefix + ">"})},
              {"storage", "file"},
              {"num_replicas", shape.replicas},
              {"max_age", shape.max_age},
              {"max_bytes", limit(shape.max_bytes)},
              {"max_msgs_per_subject", limit(shape.max_per_key)},
              {"discard", form == Form::bucket ? "new" : "old"}}
      .dump();
}

}  // namespace

struct Verdict::Document {
  [[nodiscard]] const Json* find(const char* path) const {
    const Json::json_pointer pointer{path};
    return json.contains(pointer) ? &json[pointer] : nullptr;
  }

  Json json;
};

Verdict::Verdict(std::string_view json)
    : document_(std::make_shared<Document>(Document{Json::parse(json, nullptr, false)})) {
  if (!document_->json.is_object()) throw Unavailable("JetStream's answer is not a JSON object");
}

const Verdict& Verdict::require_success() const {
  if (document_->find("/error") == nullptr) return *this;
  throw Unavailable("JetStream says: " + text("/error/description"));
}

std::uint64_t Verdict::number(const char* path) const {
  const Json* found = document_->find(path);
  return found != nullptr && found->is_number_unsigned() ? found->get<std::uint64_t>() : 0;
}

std::string Verdict::text(const char* path) const {
  const Json* found = document_->find(path);
  return found != nullptr && found->is_string() ? found->get<std::string>() : "";
}

std::vector<std::string> Verdict::keys(const char* path) const {
  std::vector<std::string> keys;
  if (const Json* found = document_->find(path)) {
    for (const auto& item : found->items()) keys.push_back(item.key());
  }
  return keys;
}

Task<Verdict> call(Node node, Packet request, Urgency urgency, Instant deadline) {
  NodeState& state = node.state();
  deadline = std::min(deadline, now() + state.patience());
  std::string why = "there was no time to ask";
  for (Instant start = now(); start < deadline; start = now()) {
    try {
      const Duration limit = std::min(deadline - start, state.options.server_timeout.length() / 2);
      const Verdict verdict{co_await state.desk().questions.request(request, limit, urgency)};
      if (!is_busy(verdict)) co_return verdict;
      why = verdict.text("/error/description");
    } catch (const NobodyThere&) {
      why = "it is electing a leader, has lost the stream, or is off (see nats-server -js)";
    } catch (const Timeout&) {
      why = node.is_connected() ? "it is silent" : "the NATS server is away";
    }
    if (core::this_phase() != core::Phase::running && !node.is_connected()) break;
    co_await sleep(retry_pause);
  }
  throw Unavailable("JetStream did not answer: " + why);
}

Packet api_request(std::string_view verb, std::string_view stream, std::string json) {
  return {.subject = fmt::format("$JS.API.{}.{}", verb, stream), .payload = std::move(json)};
}

Task<Verdict> establish(RawStream stream, Form form, Retention retention, Urgency urgency) {
  const Duration age = retention.max_age.length();
  Shape shape{.replicas = stream.node.state().options.replicas,
              .max_age = age == forever ? 0 : std::max<std::uint64_t>(age.count(), 1),
              .max_bytes = retention.max_bytes,
              .max_per_key = form == Form::bucket ? 1 : retention.max_entries_per_key};
  Packet request = api_request("STREAM.CREATE", stream.name, config_of(stream, form, shape));
  Verdict verdict = co_await call(stream.node, request, urgency);
  // Of two requests that create the same stream at once, the server may refuse one, saying that its
  // subjects overlap with the other's. Asked again, it sees that they are the same.
  for (int left = 3; left > 0; --left) {
    if (verdict.fault() == Fault::none || verdict.fault() == Fault::stream_differs) break;
    co_await sleep(retry_pause);
    verdict = co_await call(stream.node, request, urgency);
  }
  if (verdict.fault() != Fault::stream_differs) co_return verdict.require_success();

  request = api_request("STREAM.INFO", stream.name);
  verdict = co_await call(stream.node, request, urgency);
  const Shape present = shape_in(verdict.require_success());
  shape.replicas = std::max(shape.replicas, present.replicas);
  if (form == Form::bucket) shape.max_age = present.max_age;
  if (shape == present) co_return verdict;

  request = api_request("STREAM.UPDATE", stream.name, config_of(stream, form, shape));
  verdict = co_await call(stream.node, request, urgency);
  co_return verdict.require_success();
}

Task<std::optional<Entry<std::string>>> last_entry(RawStream stream, std::string subject,
                                                   Urgency urgency) {
  Packet request = api_request("STREAM.MSG.GET", stream.name,
                               fmt::format(R"({{"last_by_subj":"{}"}})", subject));
  const Verdict verdict = co_await call(stream.node, std::move(request), urgency);
  if (verdict.fault() == Fault::no_message || verdict.fault() == Fault::no_stream)
    co_return std::nullopt;
  co_return Entry<std::string>{verdict.require_success().number("/message/seq"),
                               from_base64(verdict.text("/message/data"))};
}

}  // namespace troupe::cluster::detail
