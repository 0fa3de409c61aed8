#include "saves/state.hpp"
#include "worlds/schema_guard.hpp"

namespace ecsnap {

detail::SourceLoan::SourceLoan(const SnapshotterState& state) : state_(state), source_(state.warm_source.take()) {
  if (!source_) source_ = std::make_unique<WorldSource>(state.registries);
}

detail::SourceLoan::~SourceLoan() {
  source_->release();
  source_->trim();
  state_.warm_source.give(std::move(source_));
}

Threads detail::SnapshotterState::threads_for(const Threads& given) const noexcept {
  Threads chosen = given;
  if (chosen.count == 0) chosen.count = threads.count;
  if (chosen.jobs == nullptr) chosen.jobs = threads.jobs;
  return chosen;
}

Snapshotter::Snapshotter() : state_(std::make_unique<detail::SnapshotterState>()) {}
Snapshotter::Snapshotter(Snapshotter&& other) noexcept = default;
Snapshotter& Snapshotter::operator=(Snapshotter&& other) noexcept = default;
Snapshotter::~Snapshotter() = default;

ComponentRegistry& Snapshotter::components() noexcept { return state_->registries.components; }
const ComponentRegistry& Snapshotter::components() const noexcept { return state_->registries.components; }
MigrationRegistry& Snapshotter::migrations() noexcept { return state_->registries.migrations; }
const MigrationRegistry& Snapshotter::migrations() const noexcept { return state_->registries.migrations; }
Hooks& Snapshotter::hooks() noexcept { return state_->registries.hooks; }
Limits& Snapshotter::limits() noexcept { return state_->registries.limits; }
const Limits& Snapshotter::limits() const noexcept { return state_->registries.limits; }
Threads& Snapshotter::threads() noexcept { return state_->threads; }

Result<std::string> Snapshotter::schema_text() const noexcept {
  return detail::guarded([&] { return detail::schema_text(state_->registries); });
}

Result<std::vector<std::string>> Snapshotter::breaking_changes(std::string_view earlier_text) const noexcept {
  return detail::guarded([&] { return detail::breaking_changes(state_->registries, earlier_text); });
}

void Snapshotter::release_memory() const noexcept {
  state_->warm_source.give(nullptr);
  state_->warm_capture.give(nullptr);
}

}  // namespace ecsnap
