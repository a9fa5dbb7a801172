// error: this Recipient does not list exactly this message type
#include <troupe/troupe.hpp>

void send_to(troupe::Recipient<int> numbers) { numbers.send(1.5); }
