#pragma once

#include <ecsnap/ecsnap.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "contender.hpp"
#include "workload/store.hpp"

namespace bench {

template <class T>
void require(const ecsnap::Result<T>& result) {
  if (!result) throw std::runtime_error(result.error().message());
}

// ecsnap, through one MemoryBackend that every save reuses. It borrows the Snapshotter and the world.
template <class Store, class Components, class Loaded = Store>
class Ours final : public Contender {
 public:
  Ours(const ecsnap::Snapshotter& snap, const Store& source, ecsnap::SaveOptions options,
       const ecsnap::Snapshotter* loader = nullptr)
      : snap_(snap), loader_(loader != nullptr ? *loader : snap), source_(source), options_(std::move(options)) {}

  std::size_t save() override {
    out_.clear();
    require(snap_.save(source_, out_, options_));
    return out_.bytes().size();
  }

  void load() override {
    ecsnap::MemoryBackend in{out_.bytes()};
    require(loader_.load(loaded_.emplace(), in));
  }

  std::string difference() const override { return workload::first_difference(source_, *loaded_, Components{}); }
  void discard() override { loaded_.reset(); }

 private:
  const ecsnap::Snapshotter& snap_;
  const ecsnap::Snapshotter& loader_;
  const Store& source_;
  ecsnap::SaveOptions options_;
  ecsnap::MemoryBackend out_;
  std::optional<Loaded> loaded_;
};

}  // namespace bench
