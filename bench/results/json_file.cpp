#include "results/json_file.hpp"

namespace umgate {

std::string json_cause(const Json::exception& failure) {
  std::string_view message = failure.what();
  message.remove_prefix(message.find("] ") + 2);
  return std::string(message.substr(0, message.find("; last read")).substr(0, 300));
}

bool JsonFile::has_benchmarks() const {
  return root.contains("benchmarks") && root.at("benchmarks").is_array();
}

void JsonFile::for_each_benchmark(const std::function<void(const Json&)>& read) {
  for (std::size_t index = 0; const Json& benchmark : root.at("benchmarks")) {
    if (index < benchmark_lines.size()) line = benchmark_lines[index++];
    if (!benchmark.is_object()) throw InputError("an entry must be an object");
    read(benchmark);
  }
  line = 0;
}

}  // namespace umgate
