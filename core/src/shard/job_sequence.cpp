#include <fmt/format.h>

#include <mutex>
#include <set>

#include "troupe/core/blocking_object.hpp"
#include "troupe/core/errors.hpp"
#include "troupe/core/resident.hpp"
#include "troupe/core/shard/job_desk.hpp"
#include "troupe/timers/misuse.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t sequence_congested_above = 4096;
constexpr std::size_t sequence_relieved_at = 1024;
// After this many, the thread goes back to the pool, where other jobs may be waiting for it.
constexpr std::size_t items_per_stint = 256;

}  // namespace

// While it has items, exactly one `Stint` is on its way through the pool.
class JobSequence::Queue : public std::enable_shared_from_this<Queue> {
 public:
  explicit Queue(std::unique_ptr<Item> last) : last_(std::move(last)) {}
  // Items are left only if shutdown gave up.
  ~Queue() {
    while (const Item* item = items_.pop_front()) delete item;
  }

  void add(std::unique_ptr<Item> item) {
    require_room_in_pool();
    std::unique_lock lock{mutex_};
    if (size_ >= JobDesk::max_in_flight) {
      throw LimitReached(fmt::format("{} calls already wait for this Blocking object", size_));
    }
    const bool is_congested = size_ >= sequence_congested_above;
    if (is_congested) slowed_ports_.insert(here->port);
    const bool was_idle = append(std::move(item));
    lock.unlock();
    if (is_congested) here->resident->on_congestion(pool_bottleneck);
    if (was_idle) begin_stint();
  }

  void close() {
    std::unique_lock lock{mutex_};
    const bool was_idle = append(std::move(last_));
    lock.unlock();
    if (!was_idle) return;
    // Off the shards there is no way to the pool, and no harm in blocking.
    this_phase() == Phase::done ? run_items() : begin_stint();
  }

 private:
  class Stint final : public Job {
   public:
    explicit Stint(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

   private:
    void execute() noexcept override { queue_->run_items(); }
    void finish() noexcept override {
      queue_->end_stint();
      delete this;
    }
    void drop() noexcept override { delete this; }

    std::shared_ptr<Queue> queue_;
  };

  bool append(std::unique_ptr<Item> item) {
    items_.push_back(*item.release());
    ++size_;
    return !std::exchange(is_busy_, true);
  }

  void begin_stint() { submit(*new Stint(shared_from_this())); }

  void run_items() {
    for (std::size_t room = items_per_stint; room > 0;) {
      List<Item> taken;
      std::unique_lock lock{mutex_};
      for (; room > 0 && size_ > 0; --room, --size_) taken.push_back(*items_.pop_front());
      lock.unlock();
      if (taken.empty()) return;
      while (const std::unique_ptr<Item> item{taken.pop_front()}) item->run();
    }
  }

  void end_stint() {
    std::set<std::uint32_t> relieved;
    std::unique_lock lock{mutex_};
    if (size_ <= sequence_relieved_at) relieved.swap(slowed_ports_);
    const bool has_more = is_busy_ = size_ > 0;
    lock.unlock();
    for (const std::uint32_t port : relieved) {
      post_call(port_id(port), [] { here->resident->on_relief(pool_bottleneck); });
    }
    if (has_more) begin_stint();
  }

  std::mutex mutex_;
  List<Item> items_;
  std::size_t size_ = 0;
  bool is_busy_ = false;
  std::set<std::uint32_t> slowed_ports_;
  std::unique_ptr<Item> last_;
};

JobSequence::JobSequence(std::unique_ptr<Item> last)
    : queue_(std::make_shared<Queue>(std::move(last))) {}

JobSequence::~JobSequence() {
  if (queue_) queue_->close();
}

void JobSequence::add(std::unique_ptr<Item> item) const {
  if (!queue_) throw Misuse("this object is empty: it was moved from");
  queue_->add(std::move(item));
}

}  // namespace troupe::detail
