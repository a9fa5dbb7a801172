// error: can_retire would never be called
#include <troupe/troupe.hpp>

class Room : public troupe::Actor<Room> {
  bool can_retire() const { return false; }

 public:
  explicit Room(int) {}
};

void make() { troupe::Keyed<Room, int> rooms; }
