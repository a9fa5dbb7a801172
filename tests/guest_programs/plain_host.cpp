#include <dlfcn.h>

#include <stdexcept>

int main(int /*count*/, char** words) {
  void* plugin = ::dlopen(words[1], RTLD_NOW);
  if (plugin == nullptr) throw std::runtime_error(::dlerror());
  return reinterpret_cast<int (*)()>(::dlsym(plugin, "run_alone"))();
}
