#include "profile/profile.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <exception>

#include "profile/tree.h"

namespace trefoil::profile {
namespace {

struct Node {
  std::string name;
  Category category;
  int parent;
  const std::string* key = nullptr;
  std::vector<int> children{};
  std::int64_t calls = 0;
  double seconds = 0;
  std::int64_t bytes = 0;
  double opened = 0;
  double launches = 0;  // by the host; a graph repeats them
  double declared_bytes = 0;
  double declared_flops = 0;
  std::int64_t waits = 0;
};

std::vector<Node> nodes{{"job", Category::unaccounted, -1, nullptr, {}, 1, 0, 0, now()}};
int current_node = 0;
std::int64_t largest_transfer = 0;
std::int64_t peak_field_bytes = 0;
std::int64_t halo_bytes = 0;
const Device* watched = nullptr;

void synchronise() {
  if (watched != nullptr) return watched->wait();
  add_wait();
}

int child(std::string_view name, Category category) {
  for (const int index : nodes[current_node].children) {
    if (nodes[index].name == name) return index;
  }
  if (nodes.size() == max_nodes) return current_node;
  nodes.push_back({std::string(name), category, current_node});
  nodes[current_node].children.push_back(static_cast<int>(nodes.size()) - 1);
  return nodes[current_node].children.back();
}

bool inside_setup_or_io() {
  for (int index = current_node; index >= 0; index = nodes[index].parent) {
    if (nodes[index].category == Category::setup || nodes[index].category == Category::io) return true;
  }
  return false;
}

// A scope without a category of its own has that of its parent.
void describe(const std::vector<Node>& all, int index, int depth, Category inherited, Report& report) {
  const Node& node = all[index];
  const Category category = node.category == Category::unaccounted ? inherited : node.category;
  const double launches = std::max(node.launches, 1.0);
  report.tree.push_back({node.name, depth, node.calls, node.seconds, node.bytes,
                         node.declared_bytes / launches, node.declared_flops / launches, node.waits});
  if (category == Category::upload) report.uploaded_bytes += node.bytes;
  if (category == Category::download) report.downloaded_bytes += node.bytes;
  auto children = node.children;
  std::ranges::stable_sort(children, std::greater{}, [&](int i) { return all[i].seconds; });
  double own = node.seconds;
  for (const int i : children) {
    own -= all[i].seconds;
    describe(all, i, depth + 1, category, report);
  }
  report.totals.at(static_cast<std::size_t>(category)) += own;
}

std::string size_text(std::int64_t bytes) {
  const auto value = static_cast<double>(bytes);
  if (bytes >= 1 << 30) return fmt::format("{:.2f} GiB", value / (1 << 30));
  return bytes >= 1 << 20 ? fmt::format("{:.2f} MiB", value / (1 << 20))
                          : fmt::format("{:.1f} KiB", value / 1024);
}

}  // namespace

std::string_view name(Category category) {
  constexpr std::array<std::string_view, category_count> names{
      "not accounted for", "compute", "upload", "download", "communication", "set-up", "I/O"};
  return names.at(static_cast<std::size_t>(category));
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int leaf(const std::string& name, Category category) {
  for (const int index : nodes[current_node].children) {
    if (nodes[index].key == &name) return index;
  }
  const int index = child(name, category);
  nodes[index].key = &name;
  return index;
}

void add_call(int node, double seconds) {
  ++nodes[node].calls;
  nodes[node].seconds += seconds;
}

void add_transfer(Category direction, std::size_t bytes, double seconds) {
  const int node = child(name(direction), direction);
  add_call(node, seconds);
  nodes[node].bytes += static_cast<std::int64_t>(bytes);
  if (!inside_setup_or_io()) largest_transfer = std::max(largest_transfer, static_cast<std::int64_t>(bytes));
}

void add_wait() {
  for (int index = current_node; index >= 0; index = nodes[index].parent) ++nodes[index].waits;
}

void add_cost(int node, double bytes, double flops) {
  ++nodes[node].launches;
  nodes[node].declared_bytes += bytes;
  nodes[node].declared_flops += flops;
}

void note_field_bytes(std::int64_t bytes) {
  peak_field_bytes = std::max(peak_field_bytes, bytes + halo_bytes);
}

void note_halo_bytes(std::int64_t bytes) { halo_bytes = bytes; }

void watch(const Device& device) { watched = &device; }

Scope::Scope(std::string_view name, Category category) : parent_(current_node) {
  synchronise();
  start_ = now();
  current_node = child(name, category);
  nodes[current_node].opened = start_;
  if (watched != nullptr) watched->push_range(nodes[current_node].name.c_str());
}

Scope::~Scope() {
  try {
    // After an error the launched work may be waiting for ranks that never come.
    if (std::uncaught_exceptions() == 0) synchronise();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next call to the device reports it
  }
  if (watched != nullptr) watched->pop_range();
  if (current_node != parent_) add_call(current_node, now() - start_);
  current_node = parent_;
}

double Scope::seconds() const {
  synchronise();
  return now() - start_;
}

Report report() {
  auto all = nodes;
  Report report{};
  report.peak_device_bytes = peak_field_bytes;
  if (watched != nullptr) {
    const auto totals = watched->slot_totals(static_cast<int>(all.size()));
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].calls += totals[i].calls;
      all[i].seconds += 1e-9 * static_cast<double>(totals[i].nanoseconds);
    }
  }
  const double end = now();
  for (int open = current_node; open >= 0; open = all[open].parent)
    all[open].seconds += end - all[open].opened;
  describe(all, 0, 0, Category::unaccounted, report);
  report.largest_transfer_bytes = largest_transfer;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  report.peak_host_bytes = std::int64_t{1024} * usage.ru_maxrss;
  return report;
}

std::string format(const Report& report, double least_percent) {
  const double total = report.tree.front().seconds;
  std::string text = fmt::format("{:<58}{:>10}{:>12}{:>8}\n",
                                 fmt::format("profile (lines under {:g} % left out)", least_percent), "calls",
                                 "seconds", "share");
  for (const Entry& entry : report.tree) {
    if (100 * entry.seconds < least_percent * total) continue;
    text +=
        fmt::format("{:<58}{:>10}{:>12.3f}{:>7.1f}%{}{}\n", std::string(2 * entry.depth, ' ') + entry.name,
                    entry.calls, entry.seconds, 100 * entry.seconds / total,
                    entry.transferred_bytes > 0 ? "  " + size_text(entry.transferred_bytes) : "",
                    entry.host_waits > 0 ? fmt::format("  {} waits", entry.host_waits) : "");
  }
  text += "totals\n";
  for (int i = 1; i <= category_count; ++i) {
    const int category = i % category_count;
    text += fmt::format("  {:<66}{:>12.3f}{:>7.1f}%\n", name(static_cast<Category>(category)),
                        report.totals.at(category), 100 * report.totals.at(category) / total);
  }
  text += fmt::format("transferred: {} up, {} down; largest transfer outside set-up and I/O: {}\n",
                      size_text(report.uploaded_bytes), size_text(report.downloaded_bytes),
                      size_text(report.largest_transfer_bytes));
  if (watched != nullptr) {
    text += fmt::format("GPU memory in use, with the runtime and any other process: {}\n",
                        size_text(watched->peak_memory()));
  }
  return text + fmt::format("peak memory: {} in fields on the device, {} on the host",
                            size_text(report.peak_device_bytes), size_text(report.peak_host_bytes));
}

}  // namespace trefoil::profile
