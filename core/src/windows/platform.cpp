#include "troupe/core/platform.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include "windows/system_calls.hpp"

namespace troupe {

unsigned usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  // Both are zero for a process that spans several groups of processors.
  ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &all);
  return allowed != 0 ? std::popcount(allowed) : std::max(1U, std::thread::hardware_concurrency());
}

void name_this_thread(std::string_view name) {
  using Describe = HRESULT(WINAPI*)(HANDLE, PCWSTR);
  // It came with Windows 10, version 1607.
  const FARPROC found = ::GetProcAddress(::GetModuleHandleW(L"kernel32"), "SetThreadDescription");
  if (found == nullptr) return;
  std::bit_cast<Describe>(found)(::GetCurrentThread(), detail::to_utf16(name).c_str());
}

// The clock's tick is a setting of the whole process (timeBeginPeriod), and so left to the host.
void prepare_shard_thread() {}

std::optional<unsigned> current_core() { return std::nullopt; }

void leave_current_core() {}

std::size_t descriptor_limit() { return std::size_t{1} << 24; }

void raise_descriptor_limit() {}

}  // namespace troupe
