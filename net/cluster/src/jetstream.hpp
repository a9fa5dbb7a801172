#pragma once

// JetStream's API is JSON over plain requests, so it needs no thread to wait in.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connection.hpp"
#include "questions.hpp"
#include "troupe/cluster/stream.hpp"

namespace troupe::cluster::detail {

/// JetStream's own codes, for the errors that callers expect.
enum class Fault : std::uint16_t {
  none = 0,
  no_message = 10037,
  no_such_sequence = 10043,
  delete_failed = 10057,
  stream_differs = 10058,
  no_stream = 10059,
  wrong_last_sequence = 10071,
};

/// JetStream's answer. Paths are JSON pointers, and what is missing is zero or empty.
class Verdict {
 public:
  explicit Verdict(std::string_view json);

  [[nodiscard]] Fault fault() const { return static_cast<Fault>(number("/error/err_code")); }
  /// Throws `Unavailable` if it is an error.
  const Verdict& require_success() const;

  [[nodiscard]] std::uint64_t number(const char* path) const;
  [[nodiscard]] std::string text(const char* path) const;
  [[nodiscard]] std::vector<std::string> keys(const char* path) const;

 private:
  struct Document;
  std::shared_ptr<const Document> document_;
};

/// Repeats `request`, which must be safe to repeat, while JetStream is away, and at last throws
/// `Unavailable`. It gives up at `deadline`, or when the node's patience ends if that is sooner.
Task<Verdict> call(Node node, Packet request, Urgency urgency, Instant deadline = Instant::max());

/// `$JS.API.VERB.STREAM`, with `json`.
Packet api_request(std::string_view verb, std::string_view stream, std::string json = {});

/// A bucket is a stream that keeps one value for each key.
enum class Form : std::uint8_t { log, bucket };

/// Creates the stream, or brings the one that exists into line, and gives its `/config`. Replicas
/// are only ever added, and a bucket keeps its `max_age`, since other nodes count on both.
Task<Verdict> establish(RawStream stream, Form form, Retention retention, Urgency urgency);

/// The newest entry under `subject`, as the stream's leader has it.
Task<std::optional<Entry<std::string>>> last_entry(RawStream stream, std::string subject,
                                                   Urgency urgency);

}  // namespace troupe::cluster::detail
