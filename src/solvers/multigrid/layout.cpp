#include "solvers/multigrid/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"

namespace trefoil::multigrid {
namespace {

// Even-odd preconditioning needs an even number of blocks.
bool divides(int block, const Partition& level, int mu) {
  return level.global[mu] % (2 * block) == 0 && level.local()[mu] % block == 0;
}

Extents default_block(const Partition& level, bool fine) {
  const auto preferred = fine ? std::vector{4, 3, 5, 2, 7, 1} : std::vector{3, 2, 5, 1};
  Extents block{};
  for (int mu = 0; mu < 4; ++mu)
    block[mu] = *std::ranges::find_if(preferred, [&](int size) { return divides(size, level, mu); });
  return block;
}

// `unknowns` are those of one chirality in an aggregate.
int default_vectors(std::int64_t unknowns) {
  return unknowns >= 400 ? 24 : unknowns >= 180 ? 12 : unknowns >= 24 ? 8 : 4;
}

// Inverting takes 8 size^3 flops, and should cost no more than coarsening the fine operator.
bool can_invert(const Partition& coarsest, int vectors, const Extents& fine) {
  const double size = 2.0 * vectors * static_cast<double>(volume(coarsest.global));
  return std::pow(size, 3) <= 65536.0 * static_cast<double>(std::min<std::int64_t>(volume(fine), 1 << 19));
}

void check_block(const Extents& block, const Partition& level) {
  for (int mu = 0; mu < 4; ++mu) {
    if (divides(block[mu], level, mu)) continue;
    throw InputError(
        fmt::format("solver.multigrid.blocks: [{}] does not fit a level of [{}] sites, with [{}] on each "
                    "rank: along each direction there must be an even number of blocks, and a whole number "
                    "on a rank",
                    fmt::join(block, ", "), fmt::join(level.global, ", "), fmt::join(level.local(), ", ")));
  }
}

void check_vectors(int vectors, std::int64_t unknowns) {
  if (vectors % vector_group == 0 && vectors <= unknowns) return;
  throw InputError(
      fmt::format("solver.multigrid.vectors: {} must be a multiple of {}, and at most {} with these blocks",
                  vectors, vector_group, unknowns));
}

}  // namespace

Extents Layout::aggregate() const {
  Extents size{1, 1, 1, 1};
  for (const LevelShape& level : levels) {
    for (int mu = 0; mu < 4; ++mu) size[mu] *= level.block[mu];
  }
  return size;
}

int Layout::most_vectors() const { return std::ranges::max(levels, {}, &LevelShape::vectors).vectors; }

std::string Layout::description() const {
  std::vector<std::string> parts;
  for (const auto& [block, vectors] : levels)
    parts.push_back(fmt::format("blocks [{}] with {} vectors", fmt::join(block, ", "), vectors));
  return fmt::format("{}; the coarsest level is solved {}", fmt::join(parts, ", then "),
                     direct ? "directly" : "by iteration");
}

Partition coarsened(Partition partition, const Extents& block) {
  for (int mu = 0; mu < 4; ++mu) partition.global[mu] /= block[mu];
  return partition;
}

Layout choose_layout(const Partition& partition, const MultigridSettings& settings) {
  constexpr std::size_t most_default_levels = 2;
  const std::size_t given = std::max(settings.blocks.size(), settings.vectors.size());
  Layout layout;
  Partition level = partition;
  int components = 6;
  for (std::size_t i = 0; i < (given > 0 ? given : most_default_levels); ++i) {
    const Extents block = i < settings.blocks.size() ? settings.blocks[i] : default_block(level, i == 0);
    if (given == 0 && i > 0 && (layout.direct || volume(block) == 1)) break;
    check_block(block, level);
    const std::int64_t unknowns = components * volume(block);
    const int usual = i == 0 ? default_vectors(unknowns) : components;
    components = i < settings.vectors.size() ? settings.vectors[i] : usual;
    check_vectors(components, unknowns);
    level = coarsened(level, block);
    layout.levels.push_back({block, components});
    layout.direct = can_invert(level, components, partition.global);
  }
  return layout;
}

}  // namespace trefoil::multigrid
