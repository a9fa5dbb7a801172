#include "troupe/actors/recipient.hpp"

#include <fmt/format.h>

namespace troupe::detail {

void throw_answer_not_listed(const Activity& activity) {
  throw Misuse(
      fmt::format("{0} answers {1} with a value; to ask, list it as Recipient<Answer({1})>",
                  activity.actor, activity.message));
}

}  // namespace troupe::detail
