// Whole-lattice fields on the host. Sites are numbered with x fastest; directions 0 to 3 are x, y, z, t.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "lattice/partition.h"
#include "reference/matrix.h"

namespace trefoil::reference {

// [flavour][site][spin][colour], on all sites. An odd field is zero on the even ones.
using Quarks = Vector;

// [site][direction][a].
using Algebra = std::vector<double>;

struct Hop {
  int direction;
  int sign;
};

struct Links {
  Extents size;
  std::vector<Matrix> matrices;  // [site][direction]

  int sites() const { return static_cast<int>(volume(size)); }
  Matrix& operator()(int site, int mu) { return matrices[4 * site + mu]; }
  const Matrix& operator()(int site, int mu) const { return matrices[4 * site + mu]; }

  int neighbour(int site, Hop hop) const;
  // The ordered product of the links along a path.
  Matrix path(int site, std::initializer_list<Hop> hops) const;
  // The sum of the four plaquettes around a site, all oriented like (+mu, +nu, -mu, -nu).
  Matrix leaves(int site, int mu, int nu) const;
};

bool is_odd(int site, const Extents& size);

// exp(i spread sum_a g_a lambda_a) with normal g_a: near one for a small spread, disordered from about 1.
std::vector<Matrix> random_su3(int count, double spread, std::uint64_t seed);
Links random_links(const Extents& size, double spread, std::uint64_t seed);
Quarks random_quarks(const Extents& size, int flavours, std::uint64_t seed);
Quarks keep_parity(Quarks field, const Extents& size, bool odd);

// U_mu(x) <- g(x) U_mu(x) g(x + mu)^+.
Links gauge_transform(Links links, const std::vector<Matrix>& g);

// The entries of all links in a row.
Vector entries(const Links& links);

Complex dot(const Vector& a, const Vector& b);
// |a - b| / |b|.
double deviation(const Vector& a, const Vector& b);
double deviation(const Algebra& a, const Algebra& b);

// A 64-bit ILDG file under tests/data.
Links stored_links(const std::string& file, const Extents& size);

// The fields of tests/data/components, reordered. NAME is without ".npy".
constexpr Extents component_size{4, 6, 4, 8};
Links component_links();
Quarks component_full_field(const std::string& name);
Quarks component_odd_field(const std::string& name, int flavours);
Algebra component_force(const std::string& name);
Matrix component_matrix(const std::string& path);  // of values.yaml

}  // namespace trefoil::reference
