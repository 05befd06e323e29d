#include "communication/placement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "base/errors.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

struct SeatRecord {
  std::array<char, HOST_NAME_MAX + 1> host;
  std::array<DeviceId, 32> visible;
  std::size_t visible_count;
};

std::vector<Seat>& gathered_seats() {
  static std::vector<Seat> seats;
  return seats;
}

// The ranks of each node, nodes in the order of their first ranks.
std::vector<std::vector<int>> ranks_by_node(std::span<const Seat> seats) {
  std::map<std::string, std::size_t> node_of_host;
  std::vector<std::vector<int>> nodes;
  for (int rank = 0; rank < std::ssize(seats); ++rank) {
    const auto [entry, is_new] = node_of_host.try_emplace(seats[rank].host, nodes.size());
    if (is_new) nodes.emplace_back();
    nodes[entry->second].push_back(rank);
  }
  return nodes;
}

// A maximum matching of one node's ranks to its GPUs, by augmenting paths.
class NodeMatching {
 public:
  NodeMatching(std::span<const Seat> seats, std::span<int> ordinals) : seats_(seats), ordinals_(ordinals) {}

  bool give_own_device(int rank) {
    std::set<DeviceId> tried;
    return augment(rank, tried);
  }

  void give_least_shared_device(int rank) {
    const auto& visible = seats_[rank].visible;
    const auto least = std::min_element(visible.begin(), visible.end(), [&](const auto& a, const auto& b) {
      return guests_[a] < guests_[b];
    });
    ++guests_[*least];
    ordinals_[rank] = static_cast<int>(least - visible.begin());
  }

 private:
  bool augment(int rank, std::set<DeviceId>& tried) {
    const auto& visible = seats_[rank].visible;
    const auto is_free = [&](const DeviceId& id) { return !owner_.contains(id); };
    const auto can_vacate = [&](const DeviceId& id) {
      return tried.insert(id).second && augment(owner_[id], tried);
    };
    auto found = std::find_if(visible.begin(), visible.end(), is_free);
    if (found == visible.end()) found = std::find_if(visible.begin(), visible.end(), can_vacate);
    if (found == visible.end()) return false;
    owner_[*found] = rank;
    ordinals_[rank] = static_cast<int>(found - visible.begin());
    return true;
  }

  std::span<const Seat> seats_;
  std::span<int> ordinals_;
  std::map<DeviceId, int> owner_;
  std::map<DeviceId, int> guests_;
};

}  // namespace

std::string short_name(const DeviceId& id) {
  return fmt::format("GPU-{:02x}", fmt::join(id.begin(), id.begin() + 4, ""));
}

const std::vector<Seat>& gather_seats(std::span<const DeviceId> visible) {
  SeatRecord mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  mine.visible_count = std::min(visible.size(), mine.visible.size());
  std::copy_n(visible.begin(), mine.visible_count, mine.visible.begin());

  std::vector<Seat>& seats = gathered_seats();
  seats.clear();
  for (const SeatRecord& record : ranks::all_gather(mine)) {
    const auto devices = std::span(record.visible).first(record.visible_count);
    seats.push_back({record.host.data(), {devices.begin(), devices.end()}});
  }
  return seats;
}

const std::vector<Seat>& job_seats() {
  return gathered_seats().empty() ? gather_seats({}) : gathered_seats();
}

std::vector<int> node_numbers(std::span<const Seat> seats) {
  std::vector<int> numbers(seats.size());
  int number = 0;
  for (const std::vector<int>& node : ranks_by_node(seats)) {
    for (const int rank : node) numbers[rank] = number;
    ++number;
  }
  return numbers;
}

int ranks_per_node(std::span<const Seat> seats) {
  const auto elsewhere = [&](const Seat& seat) { return seat.host != seats.front().host; };
  return static_cast<int>(std::find_if(seats.begin(), seats.end(), elsewhere) - seats.begin());
}

std::vector<int> assign_devices(std::span<const Seat> seats, bool share_gpu) {
  std::vector<int> ordinals(seats.size());
  for (const std::vector<int>& node : ranks_by_node(seats)) {
    NodeMatching matching(seats, ordinals);
    std::vector<int> left_over;
    for (const int rank : node) {
      if (seats[rank].visible.empty()) {
        throw DeviceError(fmt::format("rank {} on {} sees no GPU", rank, seats[rank].host));
      }
      if (!matching.give_own_device(rank)) left_over.push_back(rank);
    }
    if (!left_over.empty() && !share_gpu) {
      throw InputError(
          fmt::format("{} has {} ranks, but a GPU for only {} of them. Start one rank per GPU, check "
                      "CUDA_VISIBLE_DEVICES, or pass --share-gpu.",
                      seats[node.front()].host, node.size(), node.size() - left_over.size()));
    }
    for (const int rank : left_over) matching.give_least_shared_device(rank);
  }
  return ordinals;
}

std::vector<std::string> describe_placement(std::span<const Seat> seats, std::span<const int> ordinals) {
  std::vector<std::string> lines;
  for (const std::vector<int>& node : ranks_by_node(seats)) {
    std::vector<std::string> entries;
    for (const int rank : node) {
      entries.push_back(fmt::format("rank {}", rank));
      if (ordinals.empty()) continue;
      const int ordinal = ordinals[rank];
      entries.back() += fmt::format(" on device {} ({})", ordinal, short_name(seats[rank].visible[ordinal]));
    }
    lines.push_back(fmt::format("{}: {}", seats[node.front()].host, fmt::join(entries, ", ")));
  }
  return lines;
}

}  // namespace trefoil
