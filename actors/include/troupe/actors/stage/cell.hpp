#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "troupe/core/activity.hpp"
#include "troupe/core/id.hpp"

namespace troupe::detail {

struct Cell;
struct Extras;

/// What the runtime needs to know of a class of actors.
struct ActorType {
  std::string_view name;
  Activity task;  ///< what its started tasks are called
  void (*destroy)(void* object) noexcept;
  void (*started)(Cell&);   ///< null if it has no such handler
  void (*stopping)(Cell&);  ///< likewise
};

enum class CellState : std::uint8_t {
  vacant,    ///< free, or leased to someone whose request to build is on its way
  building,  ///< in its constructor
  alive,
  unbuilt,  ///< being destroyed, or between two lives; messages wait
};

/// An actor's place in its shard's table. Only that shard touches it.
///
/// The gate is open when a message can be handled at once, and then equals the actor's id. So the
/// fast path is one comparison, and everything unusual is done by closing the gate.
struct Cell {
  [[nodiscard]] Id id() const { return Id{is_closed ? gate ^ closed_bit : gate}; }

  void close() {
    gate = id().bits() ^ closed_bit;
    is_closed = true;
  }
  void open() {
    gate = id().bits();
    is_closed = false;
  }

  // It changes the port, so no record that reaches this shard can match.
  static constexpr std::uint64_t closed_bit = 1ULL << 63;

  std::uint64_t gate = 0;
  void* object = nullptr;
  const ActorType* type = nullptr;
  Extras* extras = nullptr;  ///< made when first needed
  std::uint32_t life = 0;    ///< changes whenever the object is destroyed
  CellState state = CellState::vacant;
  std::uint8_t strikes = 0;  ///< what it has added to congested lanes or a congested pool
  bool is_closed = false;
  bool is_doomed = false;  ///< has failed or been killed, and ends when its code returns
  bool wants_to_stop = false;
  bool was_told_stopping = false;
  bool is_stopping_queued = false;  ///< by shutdown
  bool is_drain_queued = false;
  bool is_swamped = false;  ///< too many messages wait for it
  bool is_slowed = false;   ///< it has sent to something overloaded
  bool has_started = false;
};

/// Finds cells by id. Cells never move. Other shards add chunks when they lease slots.
struct CellIndex {
  static constexpr std::uint32_t chunk_size = 1024;
  static constexpr std::uint32_t max_slots = 1U << Id::slot_bits;

  /// The cell in the slot of `id`, which may belong to another actor by now, or null.
  [[nodiscard]] Cell* at(std::uint32_t slot) const {
    Cell* chunk = chunks[slot / chunk_size].load(std::memory_order_acquire);
    return chunk != nullptr ? chunk + (slot % chunk_size) : nullptr;
  }

  std::array<std::atomic<Cell*>, max_slots / chunk_size> chunks{};
};

}  // namespace troupe::detail
