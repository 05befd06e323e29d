#include "lattice/gauge_field.h"

#include "lattice/reorder.h"

namespace trefoil {
namespace {

std::uint64_t last_version = 0;

TiledField tiled(const LinkView& view) {
  return {writable(view.tiles).data, LinkView::Storage::chunks, view.geometry.volume(), true};
}

}  // namespace

GaugeField::GaugeField(const Lattice& lattice)
    : lattice_(&lattice), buffer_(LinkView::Storage::bytes(lattice.geometry().extended_volume())) {}

LinkView GaugeField::read() const {
  if (!halos_current_)
    lattice_->exchange_deep_halos(buffer_.data<Chunk<double>>(), LinkView::Storage::chunks);
  halos_current_ = true;
  return view();
}

LinkWriter GaugeField::write() {
  version_ = ++last_version;
  halos_current_ = false;
  return {view()};
}

LinkWriter GaugeField::write_projected() {
  const LinkWriter links = write();
  projected_version_ = version_;
  return links;
}

void GaugeField::copy_from(const GaugeField& source) {
  buffer_.copy_from(source.buffer_);
  version_ = source.version_;
  projected_version_ = source.projected_version_;
  halos_current_ = source.halos_current_;
}

void GaugeField::upload(std::span<const double> links) {
  upload_sites(*lattice_, tiled(write()), links.data());
}

void GaugeField::download(std::span<double> links) const {
  download_sites(*lattice_, tiled(view()), links.data());
}

MomentumField::MomentumField(const Lattice& lattice)
    : lattice_(&lattice), buffer_(MomentumView::Storage::bytes(lattice.volume())) {
  clear();
}

}  // namespace trefoil
