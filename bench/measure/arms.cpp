#include <umgate/arms.hpp>

#include <charconv>

#include "cuda/allocate.hpp"

namespace umgate {

Arm& Arm::prepare(Action action) {
  prepare_ = std::move(action);
  return *this;
}

Arm& Arm::time(Action action) {
  work_ = std::move(action);
  return *this;
}

Arm& Arm::time_on(const Stream& stream, Action action) {
  stream_ = &stream;
  return time(std::move(action));
}

Arm& Arm::time_on_host(Action action) {
  on_host_ = true;
  return time(std::move(action));
}

Arm& Arm::verify(Action action) {
  verify_ = std::move(action);
  return *this;
}

Arm& Arm::constant(double seconds) {
  constant_ = seconds;
  return *this;
}

Arm& Arm::repeat(int times) {
  if (times < 1) throw Error("arm '" + name_ + "' must run at least once a sample");
  repeats_ = times;
  return *this;
}

Arm& Arm::unheld() {
  holdable_ = false;
  return *this;
}

Arm& Arm::moves(std::size_t bytes) {
  bytes_ = bytes;
  return *this;
}

Arm& Arms::add(std::string name) {
  const auto generation = end_generation();
  generations_.emplace_back(generation, generation.use_count());
  return arms_.emplace_back(std::move(name) + suffix_);
}

void Arms::check_buffers() const {
  for (std::size_t i = 0; i < generations_.size(); ++i) {
    if (generations_[i].first.use_count() == generations_[i].second) continue;
    throw Error("a buffer made before arm '" + arms_[i].name() +
                "' is gone before any arm runs. It was a local variable: make it with "
                "arms.own, or let it end before the arm is added");
  }
}

std::string Arms::parameter(const std::string& name) const {
  const auto found = parameters_.find(name);
  if (found != parameters_.end()) return found->second;
  throw Error("the parameter '" + name + "' is not declared, or was read outside the body");
}

std::int64_t Arms::number(const std::string& name) const {
  const std::string text = parameter(name);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  throw Error("the value '" + text + "' of the parameter '" + name + "' is not an integer");
}

// Objects are released in reverse order, since a later one may refer to an earlier one.
Arms::~Arms() {
  arms_.clear();
  while (!owned_.empty()) owned_.pop_back();
}

}  // namespace umgate
