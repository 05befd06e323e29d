#include "communication/sums.h"

#include <algorithm>

#include "communication/ranks.h"
#include "profile/tree.h"

namespace trefoil {

Sums::Sums(int count) : count_(count), words_(sizeof(std::int64_t) * exact::words_per_slot * count) {
  words_.clear();
}

std::vector<std::int64_t> Sums::global_words(int count) const {
  const auto local = downloaded(slot(0), std::size_t{exact::words_per_slot} * count);
  std::vector<std::int64_t> words(std::size_t{exact::words_per_sum} * count);
  for (std::size_t i = 0; i < local.size(); ++i) {
    words[i / exact::words_per_slot * exact::words_per_sum + i % exact::words_per_sum] += local[i];
  }
  if (ranks::count() > 1) {
    static const std::string name = "global sum";
    const double start = profile::now();
    ranks::sum(words);
    profile::add_call(profile::leaf(name, profile::Category::communication), profile::now() - start);
  }
  return words;
}

std::vector<double> Sums::collect() const {
  const auto words = global_words(count_);
  std::vector<double> totals(count_);
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = exact::total(&words[i * exact::words_per_sum]);
  return totals;
}

void Sums::combine_ranks(int count) {
  if (ranks::count() == 1) return;
  const auto words = global_words(count);
  std::vector<std::int64_t> slots(std::size_t{exact::words_per_slot} * count);
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    std::copy_n(&words[i * exact::words_per_sum], exact::words_per_sum, &slots[i * exact::words_per_slot]);
  }
  upload(slot(0), slots.data(), slots.size() * sizeof(std::int64_t));
}

double Maximum::collect() const { return ranks::max(downloaded(address(), 1).front()); }

}  // namespace trefoil
