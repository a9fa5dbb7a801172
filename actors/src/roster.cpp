#include "roster.hpp"

namespace troupe::detail {
namespace {

// A publication in the mailbox of a busy subscriber. It is for the life that subscribed.
struct HeldPublication {
  static std::byte* run(Record& record, Resident* /*resident*/) noexcept {
    Cell* cell = find_actor(record.target);
    if (cell == nullptr || cell->is_closed) {
      turn_away(record);
    } else {
      const HeldPublication& held = Envelope<HeldPublication>::payload_of(record);
      if (cell->life == held.life) held.reader.read(*cell, *held.publication, held.reader.context);
      Envelope<HeldPublication>::discard(record);
    }
    return Envelope<HeldPublication>::after(record);
  }

  SharedPublication publication;
  TopicReader reader;
  std::uint32_t life;
};

constexpr Activity held_publication{"a subscriber", "a publication"};

void hold_publication(Cell& cell, const SharedPublication& publication, TopicReader reader) {
  turn_away(*LooseRecord<HeldPublication>{
      record_type<HeldPublication, &HeldPublication::run, held_publication, RecordKind::event>,
      cell.id(),
      {publication.share(), reader, cell.life}});
}

}  // namespace

bool Roster::add(Cell& cell, TopicReader reader) {
  const auto [entry, is_new] = subscriptions_.try_emplace(cell.id().bits(), *this, places_.size());
  if (!is_new) return false;
  places_.push_back({&cell, reader});
  extras_of(cell).owned.push_back(entry->second);
  if (!self_) self_ = shared_from_this();
  return true;
}

void Roster::remove(Id subscriber) {
  const auto found = subscriptions_.find(subscriber.bits());
  if (found == subscriptions_.end()) return;
  places_[found->second.place].cell = nullptr;
  subscriptions_.erase(found);
  size.fetch_sub(1, std::memory_order_relaxed);
  tidy();
}

void Roster::clear() {
  subscriptions_.clear();
  places_.clear();
  self_.reset();
}

// Subscribers can leave meanwhile, by ending. None can join, since that takes a record of its own.
void Roster::deliver(const SharedPublication& publication) {
  is_delivering_ = true;
  for (const Place& place : places_) {
    if (place.cell == nullptr) continue;
    if (place.cell->is_closed) [[unlikely]] {
      hold_publication(*place.cell, publication, place.reader);
    } else {
      place.reader.read(*place.cell, *publication, place.reader.context);
    }
  }
  is_delivering_ = false;
  tidy();
}

// It may destroy this roster.
void Roster::tidy() {
  if (is_delivering_ || places_.size() <= 2 * subscriptions_.size()) return;
  std::vector<Place> kept;
  kept.reserve(subscriptions_.size());
  for (const Place& place : places_) {
    if (place.cell == nullptr) continue;
    subscriptions_.at(place.cell->id().bits()).place = kept.size();
    kept.push_back(place);
  }
  places_ = std::move(kept);
  subscriptions_.rehash(0);
  if (places_.empty()) self_.reset();
}

}  // namespace troupe::detail
