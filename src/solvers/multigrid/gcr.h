// Flexible generalised conjugate residuals in single precision, on any multigrid level.
//
// GCR (Eisenstat, Elman and Schultz, SIAM J. Numer. Anal. 20 (1983) 345) takes any direction z_k, here a
// preconditioner's answer to some input. It makes the image w_k = D z_k orthogonal to the earlier images,
// and removes that from the residual r. So |r| is the least that the directions so far allow, even if the
// preconditioner changes from step to step, as an inner solve does.
//
// The usual input is the residual r. But where r lies in the lowest modes, z is thousands of times longer,
// and its small error has an image longer than r. The step is then short, r hardly changes, and the next
// answer only repeats the last. So the input is that part of the new image which is orthogonal to the old r.
// It is Arnoldi's vector, which makes this Saad's flexible GMRES (SIAM J. Sci. Comput. 14 (1993) 461), and
// the next step removes that error.
//
// A step of a whole batch takes one global sum, and its scalars stay on the device.
// Work space, which is the caller's: a direction and an image for each step.
#pragma once

#include <span>

#include "communication/sums.h"
#include "solvers/multigrid/rows.h"

namespace trefoil::multigrid {

constexpr int most_gcr_steps = 24;

// Shares a vector out among the items of a kernel, in a way that does not depend on the ranks: an item is a
// fine site, or four chunks of a coarse one. Neighbouring items, up to a group, read neighbouring chunks.
struct VectorItems {
  // Of one member, which has `row` chunks on each site.
  VectorItems(const VectorRows& shape, int row)
      : chunks(shape.tile_bits > 0 ? row : 4),
        group(shape.tile_bits > 0 ? tile_sites : row / chunks),
        by_group(group),
        stride(shape.chunks << shape.tile_bits),
        count(shape.count * (row / chunks)) {}

  TREFOIL_INLINE std::size_t first_place(int item) const {
    const int within = by_group.split(item);
    return static_cast<std::size_t>(item) * stride + within;
  }

  int chunks;  // of an item, `group` apart
  int group;
  Divisor by_group;
  int stride;  // from one group to the next
  int count;
};

// |r|^2 of each member before each step, and after the last.
using GcrProgress = std::array<std::array<float, most_gcr_steps + 1>, widest_batch>;

struct GcrState;

class Gcr {
 public:
  // `progress` is on the device, and must outlive this.
  explicit Gcr(GcrProgress* progress);

  struct Step {
    int member;
    int number;  // from 0, since the last restart
    FloatChunk* residual;
    FloatChunk* input;  // gets what the preconditioner should act on next; at first that is the residual
    const FloatChunk* image;
    std::array<FloatChunk*, most_gcr_steps>
        images;  // orthogonal; the step writes its own, which may be `image`
  };

  // Collective. One step of each of these members. The last before a restart need not `update` the vectors.
  void step(const VectorItems& items, std::span<const Step> steps, bool update = true);

  // The solution of a member is the sum of its directions, times these factors on the device. The first call
  // finds them for `count` members that have each taken so many steps.
  void find_factors(int first_member, int count, int steps);
  const ComplexFloat* factors(int member) const;

  static std::size_t bytes();

 private:
  GcrProgress* progress_;
  Sums sums_;
  Buffer totals_;
  Buffer states_;
};

// out = sum of factors[i] * fields[i], for factors on the device.
void combine(const VectorItems& items, FloatChunk* out, std::span<FloatChunk* const> fields,
             const ComplexFloat* factors);

// x -= y
void subtract(const VectorItems& items, FloatChunk* x, FloatChunk* y);

// By Gram and Schmidt, over all ranks. False if the vectors are not independent, or not numbers.
bool orthonormalise(const VectorItems& items, std::span<FloatChunk* const> vectors);

}  // namespace trefoil::multigrid
