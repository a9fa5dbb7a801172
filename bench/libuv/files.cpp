// Several readers keep the pool busy with one small file.
#include <fcntl.h>
#include <unistd.h>
#include <uv.h>

#include <string>
#include <vector>

#include "scratch_file.hpp"
#include "workload.hpp"

namespace bench::file_reads {
namespace {

struct Reader {
  uv_fs_t request{};
  uv_work_t work{};
  const ScratchFile* scratch = nullptr;
  uv_file file = -1;
  Count left = 0;
  Count right = 0;
  std::string buffer = std::string(ScratchFile::kSize, '\0');
  ssize_t got = 0;

  // Returns whether to read again.
  bool check() {
    if (got == std::ssize(buffer) && buffer == scratch->content) ++right;
    return --left > 0;
  }
};

void read_at_offset(Reader& reader) {
  const uv_buf_t into = uv_buf_init(reader.buffer.data(), ScratchFile::kSize);
  uv_fs_read(uv_default_loop(), &reader.request, reader.file, &into, 1, 0, [](uv_fs_t* request) {
    Reader& done = *static_cast<Reader*>(request->data);
    done.got = request->result;
    uv_fs_req_cleanup(request);
    if (done.check()) read_at_offset(done);
  });
}

// One job for all three calls, which is faster than a uv_fs request for each.
void read_whole(Reader& reader) {
  const auto job = [](uv_work_t* work) {
    Reader& busy = *static_cast<Reader*>(work->data);
    const int file = ::open(busy.scratch->path.c_str(), O_RDONLY | O_CLOEXEC);
    busy.got = ::read(file, busy.buffer.data(), busy.buffer.size());
    ::close(file);
  };
  uv_queue_work(uv_default_loop(), &reader.work, job, [](uv_work_t* work, int /*status*/) {
    Reader& done = *static_cast<Reader*>(work->data);
    if (done.check()) read_whole(done);
  });
}

template <void (*kRead)(Reader&)>
void time_reads(Arguments args) {
  const ScratchFile scratch;
  const int file = ::open(scratch.path.c_str(), O_RDONLY | O_CLOEXEC);
  std::vector<Reader> readers(args["in_flight"]);
  const Stopwatch stopwatch;
  for (Reader& reader : readers) {
    reader.request.data = reader.work.data = &reader;
    reader.scratch = &scratch;
    reader.file = file;
    reader.left = args["count"] / args["in_flight"];
    kRead(reader);
  }
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  Count right = 0;
  for (const Reader& reader : readers) right += reader.right;
  stopwatch.report(right);
  ::close(file);
}

const Workload at_offset_workload{"file_reads", time_reads<read_at_offset>};
const Workload whole_workload{"whole_file_reads", time_reads<read_whole>};

}  // namespace
}  // namespace bench::file_reads
