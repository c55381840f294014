#include "neural/network_function.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "neural/input_prefetcher.hpp"

namespace bt::neural {
namespace {

struct Loaded {
  std::weak_ptr<const NetworkFunction> function;
  std::vector<FileVersion> files;

  [[nodiscard]] bool is_current() {
    return std::all_of(files.begin(), files.end(), [](auto& file) { return file.is_current(); });
  }
};

}  // namespace

std::shared_ptr<const NetworkFunction> NetworkFunction::load(const std::filesystem::path& file,
                                                             const Selection& selection) {
  static std::mutex mutex;
  static std::map<
      std::tuple<std::filesystem::path, std::optional<std::string>, std::vector<std::string>>,
      Loaded>
      loaded;

  // A link to the model is not followed, since its weights are looked for beside the link.
  const std::tuple key(std::filesystem::canonical(file.parent_path()) / file.filename(),
                       selection.output, selection.labels);
  const std::lock_guard lock(mutex);
  if (auto function = loaded[key].function.lock(); function && loaded[key].is_current()) {
    return function;
  }
  for (auto entry = loaded.begin(); entry != loaded.end();) {
    entry = entry->second.function.expired() ? loaded.erase(entry) : std::next(entry);
  }
  const ModelFile model(std::get<std::filesystem::path>(key));
  auto function = std::make_shared<const NetworkFunction>(model, selection);
  loaded[key] = {function, model.versions()};
  return function;
}

NetworkFunction::NetworkFunction(const ModelFile& file, const Selection& selection)
    : network_(file, selection), memo_(network_.input_count(), network_.output_count() + 1) {}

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
    results.push_back(network_.class_of(first));
    memo_.insert(inputs + row * network_.input_count(), results.data());
  }
  return results;
}

}  // namespace bt::neural
