#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "handover_queue.hpp"
#include "prefetch.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/parts.hpp"
#include "troupe/core/shard/port.hpp"

namespace troupe::detail {
namespace {

using JobQueue = HandoverQueue<Job>;

constexpr std::size_t usual_job_bytes = 56;
constexpr unsigned max_lookup_threads = 16;
constexpr std::chrono::microseconds standby_nap{250};
constexpr std::int64_t brisk_jobs_per_nap = 16;
constexpr std::chrono::microseconds worker_spin{30};

// The threads of one allowance. More threads on quick jobs would only contend, so while any is at
// work one other stands by, and joins in when jobs are waiting and few get done. A thread takes one
// job at a time, so that no job waits behind a slow one while another thread is free.
class Crew : public std::enable_shared_from_this<Crew> {
 public:
  Crew(unsigned shards, unsigned max_threads) : desks_(shards), max_threads_(max_threads) {}

  ~Crew() {
    JobQueue::Consumer waiting{waiting_};
    while (Job* job = waiting.pop()) job->drop();
    for (Desk& desk : desks_) {
      while (Job* job = desk.collector.pop()) job->drop();
    }
  }

  void submit(unsigned shard, std::span<Job*> jobs) {
    Desk& desk = desks_[shard];
    if (!desk.submitter) desk.submitter = std::make_unique<JobQueue::Producer>(waiting_);
    desk.submitter->push(jobs);
    desk.in_flight += jobs.size();
    const std::lock_guard lock{mutex_};
    submitted_ += std::ssize(jobs);
    if (!has_standby_) {
      call_standby();
    } else if (working_ == 0) {
      standby_called_.notify_one();
    }
  }

  std::size_t collect(unsigned shard, std::span<Job*> jobs) {
    Desk& desk = desks_[shard];
    const std::size_t count = desk.in_flight == 0 ? 0 : desk.collector.pop(jobs);
    desk.in_flight -= count;
    return count;
  }

  // Jobs are in flight now only if shutdown gave up. Their threads stay, and keep the crew alive.
  void disband() {
    {
      const std::lock_guard lock{mutex_};
      is_closing_ = true;
    }
    called_.notify_all();
    standby_called_.notify_all();
    bool is_busy = false;
    for (const Desk& desk : desks_) is_busy |= desk.in_flight != 0;
    for (std::thread& thread : threads_) is_busy ? thread.detach() : thread.join();
  }

 private:
  struct Desk {
    alignas(64) JobQueue executed;
    alignas(64) JobQueue::Consumer collector{executed};
    std::unique_ptr<JobQueue::Producer> submitter;
    std::size_t in_flight = 0;
  };

  struct Tools {
    JobQueue::Consumer waiting;
    std::vector<std::unique_ptr<JobQueue::Producer>> executed;  // by shard
  };

  [[nodiscard]] std::int64_t taken() const { return taken_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool has_backlog() const { return submitted_ > taken(); }

  void call_standby() {
    if (resting_ > 0) {
      called_.notify_one();
    } else if (threads_.size() < max_threads_ && !is_thread_starting_ && !is_closing_) {
      try {
        threads_.emplace_back([crew = shared_from_this()] { crew->serve(); });
        is_thread_starting_ = true;
      } catch (const std::system_error& refusal) {
        log::error("the pool could not start thread {}: {}", threads_.size() + 1, refusal.what());
      }
    }
  }

  void serve() {
    name_this_thread("troupe-pool");
    const RuntimeThread role;
    Tools tools{JobQueue::Consumer{waiting_}, decltype(Tools::executed)(desks_.size())};
    std::unique_lock lock{mutex_};
    is_thread_starting_ = false;
    while (!is_closing_) {
      if (has_standby_ || !stand_by(lock)) {
        if (is_closing_) break;
        ++resting_;
        called_.wait(lock);
        --resting_;
        continue;
      }
      ++working_;
      if (submitted_ > taken() + 1) call_standby();
      lock.unlock();
      work(tools);
      lock.lock();
      --working_;
    }
  }

  // Returns whether to join in. It stays while jobs flow, which spares submitters from waking it.
  bool stand_by(std::unique_lock<std::mutex>& lock) {
    has_standby_ = true;
    while (working_ > 0 && !is_closing_) {
      const std::int64_t before = taken();
      standby_called_.wait_for(lock, standby_nap);
      if (taken() - before < (has_backlog() ? brisk_jobs_per_nap : 1)) break;
    }
    has_standby_ = false;
    return has_backlog();
  }

  void work(Tools& tools) {
    while (Job* job = next_job(tools)) {
      prefetch_line_for_writing(job);
      prefetch_line_for_writing(reinterpret_cast<std::byte*>(job) + usual_job_bytes);
      taken_.fetch_add(1, std::memory_order_relaxed);
      const std::uint32_t port = job->port;
      execute_job(*job);
      RuntimeThread::checkpoint();
      auto& executed = tools.executed[port % max_shards];
      if (!executed) {
        executed = std::make_unique<JobQueue::Producer>(desks_[port % max_shards].executed);
      }
      executed->push(job);
      Port::at(port).ring();
    }
  }

  Job* next_job(Tools& tools) {
    Job* job = is_closing_ ? nullptr : tools.waiting.pop();
    if (job != nullptr || is_closing_ || !may_spin_) return job;
    const auto end = std::chrono::steady_clock::now() + worker_spin;
    while (job == nullptr && std::chrono::steady_clock::now() < end) job = tools.waiting.pop();
    return job;
  }

  JobQueue waiting_;
  std::vector<Desk> desks_;
  const unsigned max_threads_;
  const bool may_spin_ = desks_.size() < usable_cores();
  std::atomic<bool> is_closing_ = false;
  alignas(64) std::atomic<std::int64_t> taken_ = 0;

  alignas(64) std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable standby_called_;
  std::vector<std::thread> threads_;
  std::int64_t submitted_ = 0;
  unsigned working_ = 0;
  unsigned resting_ = 0;
  bool has_standby_ = false;
  bool is_thread_starting_ = false;
};

class ThreadPool final : public Pool {
 public:
  ThreadPool(unsigned shards, unsigned max_threads)
      : general_(std::make_shared<Crew>(shards, max_threads)),
        lookups_(std::make_shared<Crew>(shards, max_lookup_threads)) {}

  ~ThreadPool() override {
    general_->disband();
    lookups_->disband();
  }

  void submit(unsigned shard, Allowance allowance, std::span<Job*> jobs) override {
    (allowance == Allowance::lookup ? lookups_ : general_)->submit(shard, jobs);
  }

  std::size_t collect(unsigned shard, std::span<Job*> jobs) override {
    const std::size_t count = lookups_->collect(shard, jobs);
    return count != 0 ? count : general_->collect(shard, jobs);
  }

 private:
  std::shared_ptr<Crew> general_;
  std::shared_ptr<Crew> lookups_;
};

}  // namespace

std::unique_ptr<Pool> make_thread_pool(unsigned shards, unsigned max_threads) {
  return std::make_unique<ThreadPool>(shards, max_threads);
}

}  // namespace troupe::detail
