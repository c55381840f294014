#include "neural/network_function.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "neural/input_prefetcher.hpp"

namespace bt::neural {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double first_maximum(const double* first, const double* last) {
  if (std::any_of(first, last, [](double score) { return std::isnan(score); })) return undefined;
  return static_cast<double>(std::max_element(first, last) - first);
}

}  // namespace

std::shared_ptr<const NetworkFunction> NetworkFunction::load(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  using Version = std::tuple<fs::path, fs::file_time_type, std::uintmax_t>;
  static std::mutex mutex;
  static std::map<Version, std::weak_ptr<const NetworkFunction>> loaded;

  const Version version{fs::canonical(file), fs::last_write_time(file), fs::file_size(file)};
  const std::lock_guard lock(mutex);
  if (auto function = loaded[version].lock()) return function;
  for (auto entry = loaded.begin(); entry != loaded.end();) {
    entry = entry->second.expired() ? loaded.erase(entry) : std::next(entry);
  }
  auto function = std::make_shared<const NetworkFunction>(file);
  loaded[version] = function;
  return function;
}

NetworkFunction::NetworkFunction(const std::filesystem::path& file)
    : network_(file), memo_(network_.input_count(), network_.output_count() + 1) {}

double NetworkFunction::evaluate(const double* inputs, std::size_t output) const try {
  const std::optional<double> known = recall(inputs, output);
  return known ? *known : learn(inputs, 1)[output];
} catch (const NetworkError&) {
  return undefined;
}

std::unique_ptr<Prefetcher> NetworkFunction::new_prefetcher(const Program& program) const {
  return gains_from_batches() ? std::make_unique<InputPrefetcher>(program) : nullptr;
}

/// A batch helps only if its results are still in the memo when the agents ask for them.
bool NetworkFunction::gains_from_batches() const {
  constexpr std::size_t smallest_useful_memo = 4096;
  return network_.takes_batches() && memo_.capacity() >= smallest_useful_memo;
}

std::optional<double> NetworkFunction::recall(const double* inputs, std::size_t output) const {
  return memo_.find(inputs, output);
}

void NetworkFunction::prepare(const double* inputs, std::size_t rows) const try {
  learn(inputs, rows);
} catch (const NetworkError&) {
  // The rows will be evaluated singly, so that only the agent with the bad one gets an error.
}

std::vector<double> NetworkFunction::learn(const double* inputs, std::size_t rows) const {
  const std::size_t count = network_.output_count();
  const std::vector<double> outputs = network_.run(inputs, rows);
  std::vector<double> results;
  results.reserve(count + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    const double* first = &outputs[row * count];
    results.assign(first, first + count);
    results.push_back(first_maximum(first, first + count));
    memo_.insert(inputs + row * network_.input_count(), results.data());
  }
  return results;
}

}  // namespace bt::neural
