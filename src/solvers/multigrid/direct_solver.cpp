#include <algorithm>
#include <numeric>

#include "communication/ranks.h"
#include "solvers/multigrid/coarse_kernels.h"
#include "solvers/multigrid/coarse_solver.h"
#include "solvers/multigrid/matrix_kernels.h"

namespace trefoil::multigrid {
namespace {

// One complex number. Where a single rank has set an entry, an integer sum over the ranks spreads its bits.
using EntryBits = std::int64_t;
static_assert(sizeof(EntryBits) == sizeof(ComplexFloat));

std::vector<EntryBits> download_entries(const void* device, std::size_t count) {
  return downloaded(static_cast<const EntryBits*>(device), count);
}

void upload_entries(void* device, std::span<const EntryBits> entries) {
  upload(device, entries.data(), entries.size_bytes());
}

// The number that a single rank would give the site at these global coordinates.
int global_site(Extents x, const Extents& global) {
  for (int mu = 0; mu < 4; ++mu) x[mu] = (x[mu] + global[mu]) % global[mu];
  return static_cast<int>(lexicographic(x, global) +
                          (as_site(x).parity() == Parity::odd ? volume(global) : 0)) /
         2;
}

std::vector<int> global_stencils(const Grid& grid) {
  const Partition& partition = grid.partition();
  std::vector<int> sites(std::size_t{face_count + 1} * grid.volume());
  for (int position = 0; position < grid.volume(); ++position) {
    const Extents local = coordinates(position, partition.local());
    for (int face = 0; face <= face_count; ++face) {
      Extents x = partition.origin();
      for (int mu = 0; mu < 4; ++mu) x[mu] += local[mu] + (face == 2 * mu + 1 ? 1 : face == 2 * mu ? -1 : 0);
      sites[(face_count + 1) * grid.site(local) + face] = global_site(x, partition.global);
    }
  }
  return sites;
}

class DirectSolver : public CoarseSolver {
 public:
  explicit DirectSolver(const CoarseOperator& op)
      : op_(op),
        per_site_(2 * op.vectors()),
        sites_(static_cast<int>(volume(op.grid().partition().global))),
        stencils_(global_stencils(op.grid())),
        device_stencils_(uploaded<int>(stencils_)),
        matrix_(1, size(), op.vectors()),
        products_(sizeof(ComplexFloat) * sites_ * size()) {}

  void operator_changed() override {
    matrix_.clear();
    launch(AssembleDense{matrix_.view(), op_.diagonal().view(), op_.links(), device_stencils_.data<int>()},
           op_.diagonal().view().entries());
    if (is_shared()) {
      auto entries = download_entries(matrix_.view().data, matrix_.view().entries());
      ranks::sum(entries);
      upload_entries(matrix_.view().data, entries);
    }
    inverses_.forget();
  }

  void set_twist(double twist) override { inverse_ = inverses_.of(matrix_, twist); }

  void solve(const VectorRows& solution, const VectorRows& source) override {
    if (!is_shared()) return multiply_whole(solution.data, source.data);
    auto mine = download_entries(source.data, static_cast<std::size_t>(source.count) * per_site_);
    std::vector<EntryBits> whole(size());
    for (int site = 0; site < source.count; ++site)
      std::copy_n(&mine[std::size_t{1} * site * per_site_], per_site_, &whole[place(site)]);
    ranks::sum(whole);
    const Buffer vector = uploaded<EntryBits>(whole);
    multiply_whole(vector.data<Chunk<ComplexFloat>>(), vector.data<Chunk<ComplexFloat>>());
    whole = download_entries(vector.data(), size());
    for (int site = 0; site < source.count; ++site)
      std::copy_n(&whole[place(site)], per_site_, &mine[std::size_t{1} * site * per_site_]);
    upload_entries(solution.data, mine);
  }

 private:
  int size() const { return sites_ * per_site_; }
  bool is_shared() const { return op_.grid().volume() < sites_; }
  int place(int site) const { return stencils_[(face_count + 1) * site + face_count] * per_site_; }

  // The columns of each site make one partial product.
  void multiply_whole(Chunk<ComplexFloat>* out, const Chunk<ComplexFloat>* in) const {
    auto* products = products_.data<ComplexFloat>();
    launch(MultiplyMatrices{products, in, inverse_.data, size(), per_site_, size()}, sites_ * size());
    launch(SumOfProducts{reinterpret_cast<ComplexFloat*>(out), products, size(), sites_}, size());
  }

  const CoarseOperator& op_;
  int per_site_;
  int sites_;
  std::vector<int> stencils_;
  Buffer device_stencils_;
  MatrixBatch matrix_;
  TwistedInverse inverses_;
  Matrices inverse_{};
  Buffer products_;
};

}  // namespace

std::unique_ptr<CoarseSolver> direct_solver(const CoarseOperator& op) {
  return std::make_unique<DirectSolver>(op);
}

}  // namespace trefoil::multigrid
