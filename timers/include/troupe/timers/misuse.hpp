#pragma once

#include <stdexcept>

namespace troupe {

/// The program broke a rule of the API. The message says what to do instead.
class Misuse : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace troupe
