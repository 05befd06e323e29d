#include "solvers/multigrid/gcr.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "solvers/multigrid/gcr_kernels.h"

namespace trefoil::multigrid {
namespace {

constexpr int sums_for_overlaps(int count) {
  return (count + Overlaps::width - 1) / Overlaps::width * Overlaps::terms;
}

// With the residual and with the image itself.
constexpr int most_sums = widest_batch * sums_for_overlaps(most_gcr_steps + 1);

void launch_overlaps(const VectorItems& items, std::span<const FloatChunk* const> others, const FloatChunk* x,
                     const Sums& sums, int first_sum) {
  const int count = static_cast<int>(others.size());
  for (int first = 0; first < count; first += Overlaps::width) {
    Overlaps kernel{items, x, {}};
    for (int i = 0; i < Overlaps::width; ++i) kernel.others[i] = first + i < count ? others[first + i] : x;
    launch(kernel, items.count, sums.slot(first_sum + sums_for_overlaps(first)));
  }
}

struct Multiple {
  ComplexFloat factor;
  const FloatChunk* field;
};

// `out` may be the first field. `norm2` gains the squared norm of the result.
void set_to_sum(const VectorItems& items, FloatChunk* out, const std::vector<Multiple>& terms,
                std::int64_t* norm2 = nullptr) {
  LinearCombination kernel{items, out};
  for (const auto& [factor, field] : terms) {
    if (kernel.count == LinearCombination::width) {
      launch(kernel, items.count);
      kernel = {items, out, 1, {out}, {{{1, 0}}}};
    }
    kernel.fields[kernel.count] = field;
    kernel.factors[kernel.count++] = factor;
  }
  launch(kernel, items.count, norm2);
}

}  // namespace

Gcr::Gcr(GcrProgress* progress)
    : progress_(progress),
      sums_(most_sums),
      totals_(sizeof(double) * most_sums),
      states_(sizeof(GcrState) * widest_batch) {}

std::size_t Gcr::bytes() {
  return sizeof(double) * (exact::words_per_slot + 1) * most_sums + sizeof(GcrState) * widest_batch;
}

void Gcr::step(const VectorItems& items, std::span<const Step> steps, bool update) {
  GcrScalars scalars{};
  int sums = 0;
  int members = 0;
  for (const Step& step : steps) {
    std::vector<const FloatChunk*> others{step.residual, step.image};
    others.insert(others.end(), step.images.begin(), step.images.begin() + step.number);
    launch_overlaps(items, others, step.image, sums_, sums);
    scalars.members[members++] = {states_.data<GcrState>() + step.member, totals_.data<double>() + sums,
                                  (*progress_)[step.member].data(), step.number};
    sums += sums_for_overlaps(step.number + 2);
  }
  sums_.combine_ranks(sums);
  launch(TotalsOfSums{reinterpret_cast<Chunk<std::int64_t>*>(sums_.slot(0)), totals_.data<double>()}, sums);
  launch(scalars, members);
  if (!update) return;
  for (const Step& step : steps) {
    launch(GcrUpdate{items, step.residual, step.input, step.image, step.images, step.number,
                     states_.data<GcrState>() + step.member},
           items.count);
  }
}

void Gcr::find_factors(int first_member, int count, int steps) {
  launch(GcrFactors{states_.data<GcrState>() + first_member, steps}, count);
}

const ComplexFloat* Gcr::factors(int member) const { return states_.data<GcrState>()[member].factors; }

void combine(const VectorItems& items, FloatChunk* out, std::span<FloatChunk* const> fields,
             const ComplexFloat* factors) {
  LinearCombination kernel{items, out, static_cast<int>(fields.size())};
  std::ranges::copy(fields, kernel.fields.begin());
  kernel.device_factors = factors;
  launch(kernel, items.count);
}

void subtract(const VectorItems& items, FloatChunk* x, FloatChunk* y) {
  set_to_sum(items, x, {{{1, 0}, x}, {{-1, 0}, y}});
}

bool orthonormalise(const VectorItems& items, std::span<FloatChunk* const> vectors) {
  for (int k = 0; k < static_cast<int>(vectors.size()); ++k) {
    FloatChunk* v = vectors[k];
    std::vector<Multiple> remainder{{{1, 0}, v}};
    if (k > 0) {
      const Sums sums(sums_for_overlaps(k));
      launch_overlaps(items, vectors.first(k), v, sums, 0);
      const std::vector<double> totals = sums.collect();
      for (int i = 0; i < k; ++i) {
        const int place = i / Overlaps::width * Overlaps::terms + i % Overlaps::width * 2;
        remainder.push_back(
            {complex_cast<float>(Complex<double>{-totals[place], -totals[place + 1]}), vectors[i]});
      }
    }
    const Sums sums(1);
    set_to_sum(items, v, remainder, sums.slot(0));
    const double norm2 = sums.collect()[0];
    if (!std::isnormal(norm2)) return false;
    set_to_sum(items, v, {{{static_cast<float>(1 / std::sqrt(norm2)), 0}, v}});
  }
  return true;
}

}  // namespace trefoil::multigrid
