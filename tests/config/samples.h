// The inputs under tests/data/inputs, and edits of them.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "support/data.h"

#include "config/input.h"
#include "measure/correlators.h"
#include "measure/gauge_monitors.h"
#include "measure/spectrum.h"
#include "measure/trajectory_monitors.h"

namespace trefoil::test {

inline std::string sample(const std::string& name) { return read_bytes(data_path("inputs/" + name)); }

// With the first `from` replaced. Throws if there is none.
inline std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline std::string replaced_everywhere(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
  }
  return testing::AssertionSuccess();
}

// The message of the InputError, which stands for exit code 2.
inline std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

struct Mistake {
  std::string from;
  std::string to;
  std::vector<std::string> message;
};

// The input's monitor of class M at this position among its kind.
template <class M>
const M& monitor_of(const Input& input, int position = 0) {
  for (const auto& monitor : input.monitors) {
    const auto* found = dynamic_cast<const M*>(monitor.get());
    if (found != nullptr && position-- == 0) return *found;
  }
  throw std::out_of_range("the input has no such monitor");
}

}  // namespace trefoil::test
