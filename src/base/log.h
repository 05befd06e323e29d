// The log: standard error and, once attached, a file. Only the first rank writes, errors aside.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace trefoil::log {

enum class Level { debug, info, warning, error };

void set_level(Level level);
void keep_to_errors();  // for every rank but the first
bool enabled(Level level);
// Appends to `path` from now on, starting with the lines logged so far.
void attach_file(const std::string& path);
void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  if (enabled(Level::debug)) write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace trefoil::log
