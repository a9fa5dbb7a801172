#pragma once

// A record is a piece of work on its way to a shard: a descriptor, a target and a payload, built in
// place in the block that carries it. Records from one thread to one shard run in the order posted.

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "troupe/core/context.hpp"
#include "troupe/core/pooled.hpp"

namespace troupe::detail {

struct Record;

enum class RecordKind : std::uint8_t {
  message,  ///< passes overload on to its sender, and is a dead letter if nobody gets it
  request,  ///< ordered as a message is, but not missed if its target has gone
  event,    ///< from a timer, socket or the like, which has no sender to slow down
  control,  ///< for the shard itself; taken from other threads even during shutdown
};

/// What becomes of a record that has been moved from.
enum class Husk : std::uint8_t { discarded, kept };

/// Each of the three operations ends the life of the record that it is given, unless told to keep
/// it.
struct RecordType {
  Activity activity;
  std::byte* (*run)(Record&, Resident*) noexcept;  ///< returns where the next record starts
  void (*move_to)(Record&, void* place, Husk) noexcept;
  void (*discard)(Record&) noexcept;
  std::uint32_t size;
  RecordKind kind;
};

struct Record {
  const RecordType* type;
  Id target;
};

inline constexpr std::size_t max_inline_payload = 256;

template <class Payload>
inline constexpr bool fits_in_record =
    sizeof(Payload) <= max_inline_payload && alignof(Payload) <= alignof(Record) &&
    std::is_nothrow_move_constructible_v<Payload>;

/// Carries a payload that is large, over-aligned or may throw when moved.
template <class Payload>
class Box {
 public:
  explicit Box(Payload* payload) : payload_(payload) {}
  Box(Box&& other) noexcept : payload_(std::exchange(other.payload_, nullptr)) {}
  ~Box() {
    if (payload_ != nullptr) note_freed(payload_, sizeof(Payload));
    delete payload_;
  }
  Payload& operator*() const { return *payload_; }

 private:
  Payload* payload_;
};

template <class Payload>
struct Envelope : Record {
  using Content = std::conditional_t<fits_in_record<Payload>, Payload, Box<Payload>>;

  template <class... Args>
  static Content pack(Args&&... args) {
    if constexpr (fits_in_record<Payload>) {
      return Payload{std::forward<Args>(args)...};
    } else {
      return Content{::new Payload{std::forward<Args>(args)...}};
    }
  }

  static Payload& payload_of(Record& record) {
    if constexpr (fits_in_record<Payload>) {
      return static_cast<Envelope&>(record).content;
    } else {
      return *static_cast<Envelope&>(record).content;
    }
  }

  static std::byte* after(Record& record) {
    return reinterpret_cast<std::byte*>(&record) + sizeof(Envelope);
  }

  static void move_to(Record& record, void* place, Husk husk) noexcept {
    ::new (place) Envelope(std::move(static_cast<Envelope&>(record)));
    if (husk == Husk::discarded) discard(record);
  }

  static void discard(Record& record) noexcept { static_cast<Envelope&>(record).~Envelope(); }

  Content content;
};

template <class Payload, auto run, const Activity& activity, RecordKind kind>
inline constexpr RecordType record_type{activity,
                                        run,
                                        &Envelope<Payload>::move_to,
                                        &Envelope<Payload>::discard,
                                        sizeof(Envelope<Payload>),
                                        kind};

/// A record on the stack, to be handed to a function that ends its life.
template <class Payload>
class LooseRecord {
 public:
  LooseRecord(const RecordType& type, Id target, typename Envelope<Payload>::Content content)
      : record_(::new(storage_) Envelope<Payload>{{&type, target}, std::move(content)}) {}
  LooseRecord(const LooseRecord&) = delete;
  Record& operator*() const { return *record_; }

 private:
  alignas(Record) std::byte storage_[sizeof(Envelope<Payload>)];
  Record* record_;
};

/// Posts a record when its lane is full or diverted, or from a thread that has no lanes.
void post_slowly(Record& record) noexcept;

template <class Payload>
[[gnu::noinline, gnu::cold]] void post_slowly(const RecordType& type, Id target,
                                              typename Envelope<Payload>::Content content) {
  post_slowly(*LooseRecord<Payload>{type, target, std::move(content)});
}

/// Posts `Payload{args...}` to the shard of `target`, from any thread.
template <class Payload, class... Args>
[[gnu::always_inline]] inline void post(const RecordType& type, Id target, Args&&... args) {
  auto content = Envelope<Payload>::pack(std::forward<Args>(args)...);
  Context& context = *here;
  const std::uint32_t index = target.port() - context.first_port;
  if (index < max_shards) [[likely]] {
    Lane& lane = context.lanes[index];
    std::byte* place = lane.cursor;
    if (reinterpret_cast<std::uintptr_t>(place) + sizeof(Envelope<Payload>) <=
        reinterpret_cast<std::uintptr_t>(lane.limit)) [[likely]] {
      lane.cursor = place + sizeof(Envelope<Payload>);
      ::new (place) Envelope<Payload>{{&type, target}, std::move(content)};
      return;
    }
  }
  post_slowly<Payload>(type, target, std::move(content));
}

/// Delivers a record ahead of those that wait in lanes. It takes a lock.
void post_express(Record& record) noexcept;

inline constexpr Activity no_activity{};

template <class Call>
std::byte* run_call(Record& record, Resident*) noexcept {
  Envelope<Call>::payload_of(record)();
  Envelope<Call>::discard(record);
  return Envelope<Call>::after(record);
}

template <class Call>
inline constexpr const RecordType& call_type =
    record_type<Call, &run_call<Call>, no_activity, RecordKind::control>;

/// Has the shard of `target` run `call()`, which must not throw, outside any actor. If that shard
/// has gone, `call` is destroyed instead.
template <class Call>
void post_call(Id target, Call call) {
  post<Call>(call_type<Call>, target, std::move(call));
}

template <class Call>
void post_express_call(Id target, Call call) {
  post_express(*LooseRecord<Call>{call_type<Call>, target, Envelope<Call>::pack(std::move(call))});
}

}  // namespace troupe::detail
