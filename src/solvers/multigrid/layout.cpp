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

Extents preferred_block(const Partition& level, std::initializer_list<int> sizes) {
  Extents block{};
  for (int mu = 0; mu < 4; ++mu)
    block[mu] = *std::ranges::find_if(sizes, [&](int size) { return divides(size, level, mu); });
  return block;
}

// `unknowns` are those of one chirality in an aggregate. Fewer vectors make the upkeep cheaper, and cost
// iterations. On a small lattice, which has few low modes, they cost less than they save.
int first_vectors(std::int64_t unknowns, const Extents& fine) {
  constexpr std::int64_t sites_of_a_large_lattice = 1 << 20;
  if (unknowns >= 400) return volume(fine) >= sites_of_a_large_lattice ? 24 : 20;
  return unknowns >= 180 ? 12 : unknowns >= 24 ? 8 : 4;
}

// Inverting n unknowns takes 8 n^3 flops, and should cost less than the rest of the upkeep. Every rank
// inverts, so there is a limit on n too.
bool can_invert(const Partition& coarsest, int vectors, const Extents& fine) {
  constexpr double cubed_unknowns_for_a_site = 4.2e5;
  constexpr double most_unknowns = 16384;
  constexpr double least_sites = 1 << 16;  // on smaller lattices the fine level is not bound by memory
  const double unknowns = static_cast<double>(vectors * volume(coarsest.global));
  const auto sites = static_cast<double>(volume(fine));
  return unknowns <= most_unknowns &&
         std::pow(unknowns, 3) <=
             cubed_unknowns_for_a_site * sites * std::min(1.0, std::sqrt(sites / least_sites));
}

// A small block that leaves a level that can be inverted, as near to a cube as it can be. If that takes more
// than `largest` sites along a direction, the smallest block, and another level follows.
Extents deeper_block(const Partition& level, int vectors, const Extents& fine, int largest) {
  const auto larger = [&](int size, int mu) {
    while (++size <= largest && !divides(size, level, mu)) {
    }
    return size;
  };
  Extents block = preferred_block(level, {3, 2, 5, 1});
  while (!can_invert(coarsened(level, block), vectors, fine)) {
    int best = 0;
    for (int mu = 1; mu < 4; ++mu) best = larger(block[mu], mu) < larger(block[best], best) ? mu : best;
    if (larger(block[best], best) > largest) return preferred_block(level, {2, 3, 5, 1});
    block[best] = larger(block[best], best);
  }
  return block;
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
  constexpr std::size_t most_default_levels = 3;
  const std::size_t given = std::max(settings.blocks.size(), settings.vectors.size());
  Layout layout;
  Partition level = partition;
  int components = 6;
  for (std::size_t i = 0; i < (given > 0 ? given : most_default_levels); ++i) {
    const int deeper_vectors = i < settings.vectors.size()  ? settings.vectors[i]
                               : i == 1 && components >= 20 ? 32
                                                            : components;
    const Extents block = i < settings.blocks.size() ? settings.blocks[i]
                          : i == 0                   ? preferred_block(level, {4, 3, 5, 2, 7, 1})
                                   : deeper_block(level, deeper_vectors, partition.global, i == 1 ? 5 : 7);
    if (given == 0 && i > 0 && (layout.direct || volume(block) == 1)) break;
    check_block(block, level);
    const std::int64_t unknowns = components * volume(block);
    components =
        i == 0 && settings.vectors.empty() ? first_vectors(unknowns, partition.global) : deeper_vectors;
    check_vectors(components, unknowns);
    level = coarsened(level, block);
    layout.levels.push_back({block, components});
    layout.direct = can_invert(level, components, partition.global);
  }
  return layout;
}

}  // namespace trefoil::multigrid
