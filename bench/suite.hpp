#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "contender.hpp"
#include "options.hpp"
#include "report.hpp"

namespace bench {

// A contender is made only when its row and side are selected, and is destroyed before the next row.
using ContenderFactory = std::function<std::unique_ptr<Contender>()>;

struct Suite {
  Options options;
  Report report{};

  void run_row(const std::string& name, const ContenderFactory& ours, const ContenderFactory& peer,
               const Targets& targets = {}, std::size_t rounds_per_repeat = 1);
};

// A world that is filled on first use, so that profiling one row does not pay for the others.
template <class Store>
class Lazy {
 public:
  explicit Lazy(std::function<void(Store&)> fill) : fill_(std::move(fill)) {}

  const Store& get() {
    if (!store_) fill_(store_.emplace());
    return *store_;
  }

 private:
  std::function<void(Store&)> fill_;
  std::optional<Store> store_;
};

void run_memory_section(Suite& suite);
void run_crafted_section(Suite& suite);
void run_world_section(Suite& suite);
void run_variants_section(Suite& suite);
void run_entt_section(Suite& suite);
void run_flecs_section(Suite& suite);
void run_history_section(Suite& suite);
void run_delta_section(Suite& suite);
void run_parts_section(Suite& suite);
void run_background_section(Suite& suite);
void run_scaling_section(Suite& suite);
void run_small_section(Suite& suite);
void run_real_data_section(Suite& suite);
void run_physics_section(Suite& suite);
void run_views_section(Suite& suite);
void run_json_section(Suite& suite);
void run_growth_section(Suite& suite);
void run_merge_section(Suite& suite);
void run_build_time_section(Suite& suite);
void run_salvage_section(Suite& suite);

}  // namespace bench
