#pragma once

#if __has_include(<moodycamel/concurrentqueue.h>)
#include <moodycamel/concurrentqueue.h>
#else
#include <concurrentqueue/concurrentqueue.h>  // before 1.0.4
#endif

#include <cstddef>
#include <new>
#include <span>

#include "sanitizers.hpp"

namespace troupe::detail {

/// A lock-free queue of pointers, in order for each producer.
template <class T>
class HandoverQueue {
  // The queue orders memory with fences, which ThreadSanitizer cannot follow. Releasing and
  // acquiring the pointer itself says the same thing in a way that it can, and is free on x86.
  class Slot {
   public:
    Slot(T* item) noexcept { __atomic_store_n(&item_, item, __ATOMIC_RELEASE); }
    Slot(const Slot& other) noexcept : Slot(static_cast<T*>(other)) {}
    operator T*() const noexcept { return __atomic_load_n(&item_, __ATOMIC_ACQUIRE); }

   private:
    T* item_;
  };
  using Queue = moodycamel::ConcurrentQueue<Slot>;

 public:
  /// For one thread at a time. It must not outlive the queue.
  class Producer {
   public:
    explicit Producer(HandoverQueue& queue) : queue_(queue.queue_), token_(queue_) {}
    void push(T* item) {
      if (!queue_.enqueue(token_, Slot{item})) throw std::bad_alloc{};
    }
    void push(std::span<T*> items) {
      if (!queue_.enqueue_bulk(token_, items.data(), items.size())) throw std::bad_alloc{};
    }

   private:
    Queue& queue_;
    moodycamel::ProducerToken token_;
  };

  /// For one thread at a time. It takes from each producer in turn, so that none starves. Only a
  /// fence orders its reads of the queue's index before a producer reuses an entry.
  class Consumer {
   public:
    explicit Consumer(HandoverQueue& queue) : queue_(queue.queue_), token_(queue_) {}
    T* pop() {
      T* item = nullptr;
      with_unchecked_reads([&] { return queue_.try_dequeue(token_, item); });
      return item;
    }
    std::size_t pop(std::span<T*> items) {
      return with_unchecked_reads(
          [&] { return queue_.try_dequeue_bulk(token_, items.data(), items.size()); });
    }

   private:
    Queue& queue_;
    moodycamel::ConsumerToken token_;
  };

 private:
  Queue queue_{0};
};

}  // namespace troupe::detail
