#include "communication/sums.h"

#include <algorithm>

#include "communication/ranks.h"
#include "communication/routes.h"
#include "profile/tree.h"

namespace trefoil {

Sums::Sums(int count) : count_(count), words_(sizeof(std::int64_t) * exact::words_per_slot * count) {
  words_.clear();
}

std::vector<std::int64_t> summed_on_host(const std::int64_t* slots, int count) {
  std::vector<std::int64_t> words(std::size_t{exact::words_per_sum} * count);
  exact::add_replicas(words.data(), downloaded(slots, std::size_t{exact::words_per_slot} * count).data(),
                      count);
  if (ranks::count() > 1) {
    const double start = profile::now();
    ranks::sum(words);
    profile::add_call(sum_leaf(), profile::now() - start);
  }
  return words;
}

std::vector<double> Sums::collect() const {
  const auto words = summed_on_host(slot(0), count_);
  std::vector<double> totals(count_);
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = exact::total(&words[i * exact::words_per_sum]);
  return totals;
}

void Sums::combine_ranks(int count) {
  const auto& carrier = job_routes().far;
  for (int first = 0; carrier && first < count; first += Carrier::most_sums)
    carrier->sum(slot(first), std::min(count - first, Carrier::most_sums));
}

double Maximum::collect() const { return ranks::max(downloaded(address(), 1).front()); }

}  // namespace trefoil
