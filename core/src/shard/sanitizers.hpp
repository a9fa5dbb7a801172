#pragma once

// What the message path needs to know of sanitizers, or to tell them.

#ifdef __has_feature
#define TROUPE_HAS_FEATURE(name) __has_feature(name)
#else
#define TROUPE_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || TROUPE_HAS_FEATURE(thread_sanitizer)
// NOLINTBEGIN(readability-identifier-naming): ThreadSanitizer's names
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
// NOLINTEND(readability-identifier-naming)
#define TROUPE_ANNOTATE(call) call(__FILE__, __LINE__)
#else
#define TROUPE_ANNOTATE(call) static_cast<void>(0)
#endif

#if defined(__SANITIZE_ADDRESS__) || TROUPE_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>

namespace troupe::detail {

inline constexpr bool sanitizes_addresses = true;

/// AddressSanitizer moves locals off the stack.
inline const void* place_on_real_stack(const void* address) {
  const void* place = __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(),
                                                   const_cast<void*>(address), nullptr, nullptr);
  return place != nullptr ? place : address;
}

#else

namespace troupe::detail {

inline constexpr bool sanitizes_addresses = false;
inline const void* place_on_real_stack(const void* address) { return address; }

#endif

/// ThreadSanitizer overlooks the plain reads in `call`, but still follows its atomic operations.
template <class Call>
auto with_unchecked_reads(Call call) {
  TROUPE_ANNOTATE(AnnotateIgnoreReadsBegin);
  const auto result = call();
  TROUPE_ANNOTATE(AnnotateIgnoreReadsEnd);
  return result;
}

}  // namespace troupe::detail
