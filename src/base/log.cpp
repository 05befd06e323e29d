#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>

#include "base/errors.h"

namespace trefoil::log {
namespace {

constexpr const char* line_pattern = "%Y-%m-%d %H:%M:%S %^%-7l%$ %v";
constexpr std::size_t early_line_count = 256;

bool only_errors = false;

struct Sinks {
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> early_lines =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(early_line_count);
  spdlog::logger logger{"trefoil", {std::make_shared<spdlog::sinks::stderr_color_sink_mt>(), early_lines}};

  Sinks() {
    logger.set_pattern(line_pattern);
    logger.flush_on(spdlog::level::debug);
  }
};

Sinks& sinks() {
  static Sinks instance;
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

}  // namespace

void set_level(Level level) { sinks().logger.set_level(to_spdlog(level)); }

void keep_to_errors() { only_errors = true; }

bool enabled(Level level) { return sinks().logger.should_log(to_spdlog(level)); }

void attach_file(const std::string& path) {
  if (only_errors) return;
  try {
    const auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path);
    file->set_pattern(line_pattern);
    for (const auto& line : sinks().early_lines->last_raw()) file->log(line);
    sinks().logger.sinks().back() = file;
  } catch (const spdlog::spdlog_ex& failure) {
    throw IoError(fmt::format("cannot write {}: {}", path, failure.what()));
  }
}

void write(Level level, std::string_view message) {
  if (!only_errors || level == Level::error) sinks().logger.log(to_spdlog(level), message);
}

}  // namespace trefoil::log
