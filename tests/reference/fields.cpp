#include "reference/fields.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "support/data.h"

namespace trefoil::reference {
namespace {

constexpr int component_sites = volume(component_size);

// The position of one of our sites in tmLQCD's order: t, x, y, z, with z fastest.
int tmlqcd_site(int site) {
  const auto [x, y, z, t] = coordinates(site, component_size);
  return ((t * component_size[0] + x) * component_size[1] + y) * component_size[2] + z;
}

Quarks reorder_quarks(const std::string& name, int flavours, bool odd_only) {
  const std::vector<double> stored = test::read_npy(name);
  Quarks field;
  for (int site = 0; site < flavours * component_sites; ++site) {
    const int within = site % component_sites;
    const std::size_t position = (site - within + tmlqcd_site(within)) / (odd_only ? 2 : 1);
    for (std::size_t k = 12 * position; k < 12 * (position + 1); ++k) {
      field.emplace_back(stored.at(2 * k), stored.at(2 * k + 1));
    }
  }
  return odd_only ? keep_parity(field, component_size, true) : field;
}

}  // namespace

int Links::neighbour(int site, Hop hop) const {
  Extents x = coordinates(site, size);
  x[hop.direction] = (x[hop.direction] + hop.sign + size[hop.direction]) % size[hop.direction];
  return static_cast<int>(lexicographic(x, size));
}

Matrix Links::path(int site, std::initializer_list<Hop> hops) const {
  Matrix product(3, 1);
  for (const Hop hop : hops) {
    const int next = neighbour(site, hop);
    product = product * (hop.sign > 0 ? (*this)(site, hop.direction) : dagger((*this)(next, hop.direction)));
    site = next;
  }
  return product;
}

Matrix Links::leaves(int site, int mu, int nu) const {
  const Hop right{mu, 1};
  const Hop up{nu, 1};
  const Hop left{mu, -1};
  const Hop down{nu, -1};
  return path(site, {right, up, left, down}) + path(site, {up, left, down, right}) +
         path(site, {left, down, right, up}) + path(site, {down, right, up, left});
}

bool is_odd(int site, const Extents& size) {
  const auto [x, y, z, t] = coordinates(site, size);
  return (x + y + z + t) % 2 == 1;
}

std::vector<Matrix> random_su3(int count, double spread, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  std::vector<Matrix> generators(8);
  for (int a = 0; a < 8; ++a) generators[a] = Complex(0, spread) * gell_mann(a);
  std::vector<Matrix> result(count);
  for (Matrix& g : result) {
    Matrix exponent(3);
    for (const Matrix& generator : generators) exponent = exponent + normal(engine) * generator;
    g = exponential(exponent);
  }
  return result;
}

Links random_links(const Extents& size, double spread, std::uint64_t seed) {
  return {size, random_su3(4 * static_cast<int>(volume(size)), spread, seed)};
}

Quarks random_quarks(const Extents& size, int flavours, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  Quarks field(volume(size) * 12 * flavours);
  for (Complex& z : field) z = Complex{normal(engine), normal(engine)};
  return field;
}

Quarks keep_parity(Quarks field, const Extents& size, bool odd) {
  for (std::size_t k = 0; k < field.size(); ++k) {
    if (is_odd(static_cast<int>(k / 12 % volume(size)), size) != odd) field[k] = 0;
  }
  return field;
}

Links gauge_transform(Links links, const std::vector<Matrix>& g) {
  for (int site = 0; site < links.sites(); ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      links(site, mu) = g[site] * links(site, mu) * dagger(g[links.neighbour(site, {mu, 1})]);
    }
  }
  return links;
}

Vector entries(const Links& links) {
  Vector all;
  for (const Matrix& u : links.matrices) {
    for (int k = 0; k < 9; ++k) all.push_back(u(k / 3, k % 3));
  }
  return all;
}

Complex dot(const Vector& a, const Vector& b) {
  Complex sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += std::conj(a[k]) * b.at(k);
  return sum;
}

double deviation(const Vector& a, const Vector& b) {
  if (a.size() != b.size()) return std::numeric_limits<double>::infinity();
  Vector difference = a;
  for (std::size_t k = 0; k < a.size(); ++k) difference[k] -= b[k];
  return std::sqrt(dot(difference, difference).real() / dot(b, b).real());
}

double deviation(const Algebra& a, const Algebra& b) {
  return deviation(Vector(a.begin(), a.end()), Vector(b.begin(), b.end()));
}

Links stored_links(const std::string& file, const Extents& size) {
  const std::string bytes = test::read_bytes(test::data_path(file));
  std::size_t position = bytes.find("ildg-binary-data") + 128;  // the type ends a LIME header
  const auto next_big_endian = [&] {
    std::string word = bytes.substr(position, sizeof(double));
    position += sizeof(double);
    std::reverse(word.begin(), word.end());
    double number = 0;
    std::memcpy(&number, word.data(), sizeof(double));
    return number;
  };
  Links links{size, std::vector<Matrix>(4 * volume(size), Matrix(3))};
  for (Matrix& u : links.matrices) {
    for (int k = 0; k < 9; ++k) u(k / 3, k % 3) = Complex{next_big_endian(), next_big_endian()};
  }
  return links;
}

Links component_links() { return stored_links("components/gauge.ildg", component_size); }

Quarks component_full_field(const std::string& name) { return reorder_quarks(name, 1, false); }

Quarks component_odd_field(const std::string& name, int flavours) {
  return reorder_quarks(name, flavours, true);
}

Algebra component_force(const std::string& name) {
  const std::vector<double> stored = test::read_npy(name);
  Algebra force;
  for (int site = 0; site < component_sites; ++site) {
    for (int mu = 0; mu < 4; ++mu) {
      for (int a = 0; a < 8; ++a) force.push_back(stored.at((4 * tmlqcd_site(site) + (mu + 1) % 4) * 8 + a));
    }
  }
  return force;
}

Matrix component_matrix(const std::string& path) {
  Matrix u(3);
  for (int k = 0; k < 9; ++k) {
    u(k / 3, k % 3) =
        test::component_complex(path + "." + std::to_string(k / 3) + "." + std::to_string(k % 3));
  }
  return u;
}

}  // namespace trefoil::reference
