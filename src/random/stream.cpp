#include "random/stream.h"

#include <fmt/ranges.h>

#include <charconv>

#include "base/errors.h"
#include "random/noise_kernels.h"

namespace trefoil {

RandomStream::RandomStream(const RandomSettings& settings, std::int64_t first_trajectory)
    : settings_(settings),
      serial_seed_(serial_seed(settings, first_trajectory)),
      trajectory_(first_trajectory) {
  const std::int64_t blocks = settings.generator == Generator::ranlux ? volume(settings.ranlux_grid) : 1;
  streams_.reserve(blocks);
  for (int block = 0; block < blocks; ++block) {
    streams_.push_back(Ranlux::ranlxd(settings.ranlux_level, serial_seed(settings, first_trajectory, block)));
  }
}

void RandomStream::begin_trajectory(std::int64_t number) {
  trajectory_ = number;
  draws_ = 0;
}

Uniforms RandomStream::draw(const Lattice& lattice, Purpose purpose, int per_site) {
  if (settings_.generator == Generator::ranlux) return {lattice, streams_, settings_.ranlux_grid, per_site};
  return {lattice, PhiloxDraw{settings_.seed, trajectory_, draws_++, purpose}};
}

void RandomStream::gaussian(Spinor& eta) {
  for (int flavour = 0; flavour < eta.flavours(); ++flavour) {
    const Uniforms uniforms = draw(eta.lattice(), Purpose::quark_noise, GaussianQuarks::numbers_per_site);
    launch(GaussianQuarks{uniforms.view(), eta.write(), flavour * eta.flavour_stride()},
           eta.lattice().half_volume());
  }
}

void RandomStream::gaussian(MomentumField& momenta) {
  const Uniforms uniforms = draw(momenta.lattice(), Purpose::momenta, GaussianMomenta::numbers_per_site);
  launch(GaussianMomenta{uniforms.view(), momenta.write()}, momenta.lattice().volume());
}

double RandomStream::uniform() {
  if (settings_.generator == Generator::ranlux) {
    // Every block draws one, and the first block's counts.
    for (Ranlux& stream : std::span(streams_).subspan(1)) stream.skip(1);
    return streams_.front().next();
  }
  return PhiloxDraw{settings_.seed, trajectory_, draws_++, Purpose::accept}(0, 0)[0];
}

void RandomStream::hot_start(GaugeField& links) {
  const Uniforms uniforms = draw(links.lattice(), Purpose::hot_start, HotLinks::numbers_per_site);
  launch(HotLinks{uniforms.view(), links.write_projected(), settings_.generator == Generator::philox},
         link_items(links.lattice()));
}

// Philox never moves from position 0.
std::string RandomStream::save() const {
  const std::string stream =
      settings_.generator == Generator::ranlux
          ? fmt::format("ranlux level {} seed {}", settings_.ranlux_level, serial_seed_)
          : fmt::format("philox seed {}", settings_.seed);
  const std::string grid =
      streams_.size() > 1 ? fmt::format(" grid {}", fmt::join(settings_.ranlux_grid, "x")) : "";
  return fmt::format("version 1 {}{} position {}", stream, grid, streams_.front().position());
}

void RandomStream::restore(const std::string& state) {
  const std::string own = save();
  const std::string prefix = own.substr(0, own.rfind(' ') + 1);
  if (!state.starts_with(prefix)) {
    throw InputError(fmt::format("the saved random stream '{}' is not that of this input, '{}'", state, own));
  }
  const char* end = state.data() + state.size();
  std::uint64_t position = 0;
  const auto [stop, error] = std::from_chars(state.data() + prefix.size(), end, position);
  if (error != std::errc() || stop != end)
    throw IoError(fmt::format("the saved random stream '{}' is damaged", state));
  for (Ranlux& stream : streams_) stream.seek(position);
}

}  // namespace trefoil
