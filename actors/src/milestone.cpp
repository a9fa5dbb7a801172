// The futures of `started()` and `stopped()`.

#include <memory>
#include <new>

#include "troupe/actors/ref.hpp"
#include "troupe/actors/stage/extras.hpp"
#include "vigil.hpp"

namespace troupe::detail {
namespace {

// Its future is its only owner, so dropping that, or cancelling the wait, ends the vigil.
class MilestoneState final : public FutureValue<void>, Vigil {
 public:
  MilestoneState(Id actor, const Activity& about, Milestone milestone)
      : FutureValue(about, 1), Vigil(actor, true, milestone), milestone_(milestone) {}

  // A future may be dropped on any thread, but a vigil belongs to its shard.
  static void operator delete(MilestoneState* state, std::destroying_delete_t) noexcept {
    std::unique_ptr<MilestoneState, Destroy> owned{state};
    if (state->home != here->port) post_call(port_id(state->home), [kept = std::move(owned)] {});
  }

 private:
  struct Destroy {
    void operator()(MilestoneState* state) const noexcept {
      state->~MilestoneState();
      deallocate(state, sizeof(MilestoneState));
    }
  };

  void on_target_started() noexcept override { make_ready(); }
  void on_target_ended(std::exception_ptr error) noexcept override {
    if (milestone_ == Milestone::start) result.error = error ? error : unanswered(*activity);
    make_ready();
  }

  Milestone milestone_;
};

Future<> await_milestone(Id actor, const Activity& activity, Milestone milestone) {
  const char* call = milestone == Milestone::start ? "started()" : "stopped()";
  shard_context(call);
  require_one_actor(actor, call);
  return {::new (allocate(sizeof(MilestoneState))) MilestoneState(actor, activity, milestone),
          forever};
}

}  // namespace

Future<> await_start(Id actor, const Activity& activity) {
  return await_milestone(actor, activity, Milestone::start);
}

Future<> await_end(Id actor, const Activity& activity) {
  return await_milestone(actor, activity, Milestone::end);
}

}  // namespace troupe::detail
