// Several readers keep the pool busy with one small file.
#include <troupe/files.hpp>

#include "scratch_file.hpp"
#include "stage.hpp"

namespace bench::file_reads {
namespace {

using troupe::Task;

template <typename Read>
Task<> keep_reading(const ScratchFile& scratch, Count reads, Count& right, Read read) {
  for (; reads > 0; --reads) {
    const std::string content = co_await read();
    if (content == scratch.content) ++right;
  }
}

template <typename Read>
Task<> time_reads(Arguments args, const ScratchFile& scratch, Read read) {
  Count right = 0;
  std::vector<Task<>> readers(args["in_flight"]);
  for (Task<>& reader : readers) {
    reader = keep_reading(scratch, args["count"] / args["in_flight"], right, read);
  }
  const Stopwatch stopwatch;
  co_await troupe::when_all(readers);
  stopwatch.report(right);
}

Task<> at_offset(Arguments args) {
  const ScratchFile scratch;
  const auto file = co_await troupe::files::File::open(scratch.path);
  co_await time_reads(args, scratch, [&] { return file.read(0, ScratchFile::kSize); });
}

Task<> whole(Arguments args) {
  const ScratchFile scratch;
  co_await time_reads(args, scratch, [&] { return troupe::files::read(scratch.path); });
}

const Workload at_offset_workload{"file_reads", in_service<at_offset>};
const Workload whole_workload{"whole_file_reads", in_service<whole>};

}  // namespace
}  // namespace bench::file_reads
