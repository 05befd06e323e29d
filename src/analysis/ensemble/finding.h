// What the report says in words.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace trefoil::analysis {

enum class Status {
  warning,  // shown to be wrong
  unclear,  // neither that, nor shown to be right
  note,
  ok,  // shown to be right
};

struct Finding {
  Status status;
  std::string topic;
  std::string text;
};

struct Findings : std::vector<Finding> {
  template <class... Args>
  void add(Status status, std::string topic, fmt::format_string<Args...> format, Args&&... args) {
    push_back({status, std::move(topic), fmt::format(format, std::forward<Args>(args)...)});
  }

  // `subject`, unless empty, says which chain or ensemble they are about.
  void include(const Findings& more, const std::string& subject = "") {
    for (const auto& [status, topic, text] : more) {
      push_back({status, topic, subject.empty() ? text : fmt::format("[{}] {}", subject, text)});
    }
  }
};

constexpr std::string_view status_name(Status status) {
  constexpr std::string_view names[] = {"warning", "unclear", "note", "ok"};
  return names[static_cast<int>(status)];
}

// For the probability of a deviation as large as the one seen: 3.5 and 2.6 well known errors. The report
// makes a dozen tests and is read daily, so three errors would cry wolf.
constexpr Status status_by_chance(double chance) {
  return chance < 5e-4 ? Status::warning : chance < 0.01 ? Status::unclear : Status::ok;
}

// With fewer, a test that passes shows nothing.
constexpr std::size_t fewest_samples_to_judge = 20;
constexpr double fewest_independent_to_judge = 10;

}  // namespace trefoil::analysis
