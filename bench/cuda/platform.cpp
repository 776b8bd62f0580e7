#include "cuda/platform.hpp"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace umgate::platform {

bool simulated() { return false; }

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double date_offset() { return 0; }

void sleep(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void* nvml_symbol(const char* name) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, name);
}

std::optional<std::string> read_system_file(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) return std::nullopt;
  return text.str();
}

std::vector<std::string> list_system_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(path, unreadable)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

void push_range(const std::string& name) { nvtxRangePushA(name.c_str()); }

void pop_range() { nvtxRangePop(); }

}  // namespace umgate::platform
