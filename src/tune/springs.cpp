#include "tune/springs.h"

#include <Eigen/Core>
#include <complex>

namespace trefoil::tune {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

// Of x at the given times, and then of dx/dt at them, with <(dx/dt)^2> = 1. The power k x dx/dt has its
// spectrum if x has w^(c - 1) exp(-w / b) with c = (a - 1) / 2. Then C(t) goes as Re (1 - i b t)^-c.
MatrixXd free_covariance(const std::vector<double>& times, const PowerSpectrum& spectrum) {
  const Index n = std::ssize(times);
  const double c = (spectrum.a - 1) / 2;
  const double b = spectrum.b;
  MatrixXd covariance(2 * n, 2 * n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const std::complex<double> z(1, -b * (times[i] - times[j]));
      const std::complex<double> power = std::pow(z, -c - 2);
      const double slope = -(power * z).imag() / ((c + 1) * b);
      covariance(i, j) = covariance(j, i) = (power * z * z).real() / (c * (c + 1) * b * b);
      covariance(n + i, n + j) = covariance(n + j, n + i) = power.real();
      covariance(n + i, j) = covariance(j, n + i) = slope;
      covariance(n + j, i) = covariance(i, n + j) = -slope;
    }
  }
  return covariance;
}

}  // namespace

double variance_of_springs(const Schedule& schedule, const PowerSpectrum& spectrum, double k) {
  // The two ends count as kicks of size 0. Each gives the impulse -strength * x.
  std::vector<double> times{0};
  std::vector<double> strengths{0};
  double time = 0;
  for (const Step& step : schedule.steps()) {
    if (step.kind == Step::Kind::drift) {
      time += step.size;
      continue;
    }
    times.push_back(time);
    strengths.push_back((step.kind == Step::Kind::kick ? step.sizes[0] : step.size) * k *
                        (1 - step.displacement * k));
  }
  times.push_back(time);
  strengths.push_back(0);

  // Row i holds x, dx/dt and the loss of momentum at kick i, as linear forms in the free motion.
  const Index n = std::ssize(times);
  const MatrixXd free = free_covariance(times, spectrum);
  MatrixXd x = MatrixXd::Identity(2 * n, 2 * n).topRows(n);
  MatrixXd speed = MatrixXd::Identity(2 * n, 2 * n).bottomRows(n);
  MatrixXd loss(n, 2 * n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) {
      x.row(i) += free(n + i, j) * loss.row(j);
      speed.row(i) -= free(n + i, n + j) * loss.row(j);
    }
    loss.row(i) = strengths[i] * x.row(i);
  }
  MatrixXd form = loss.transpose() * (loss / 2 - speed) + k / 2 * x.row(n - 1).transpose() * x.row(n - 1);
  form(0, 0) -= k / 2;

  // The start is in equilibrium with the spring.
  const MatrixXd covariance = free - k / (1 + k * free(0, 0)) * free.col(0) * free.row(0);
  const MatrixXd product = (form + form.transpose()) / 2 * covariance;
  return 2 * product.cwiseProduct(product.transpose()).sum() / (k * k * covariance(0, 0));
}

}  // namespace trefoil::tune
