// The state of real physics engines, against a library that compresses columns of numbers.
#include <blosc2.h>

#include "ours.hpp"
#include "physics/scenes.hpp"
#include "sections/deltas.hpp"
#include "workload/world.hpp"

namespace physics {

ECSNAP_FIELDS(FlatBody, position, angle, velocity, spin);
ECSNAP_FIELDS(SolidBody, position, rotation, velocity, spin);

}  // namespace physics

namespace bench {
namespace {

// Each column of floats alone, with shuffle and zstd. It stores no entities, and no checksums.
template <class Body>
class BloscPeer final : public Contender {
 public:
  explicit BloscPeer(const std::vector<Body>& source) : source_(source), column_(source.size()) {
    blosc2_init();
    blosc2_cparams parameters = BLOSC2_CPARAMS_DEFAULTS;
    parameters.compcode = BLOSC_ZSTD;
    parameters.clevel = 2;  // That is zstd's level 3.
    parameters.typesize = sizeof(float);
    encoder_.reset(blosc2_create_cctx(parameters));
    decoder_.reset(blosc2_create_dctx(BLOSC2_DPARAMS_DEFAULTS));
    for (std::vector<char>& packed : packed_) packed.resize(column_size() + BLOSC2_MAX_OVERHEAD);
  }

  std::size_t save() override {
    std::size_t size = 0;
    for (std::size_t field = 0; field < fields; ++field) {
      for (std::size_t row = 0; row < source_.size(); ++row) column_[row] = std::bit_cast<Floats>(source_[row])[field];
      size += checked(blosc2_compress_ctx(encoder_.get(), column_.data(), column_size(), packed_[field].data(),
                                          column_size() + BLOSC2_MAX_OVERHEAD));
    }
    return size;
  }

  void load() override {
    loaded_.resize(source_.size());
    for (std::size_t field = 0; field < fields; ++field) {
      checked(blosc2_decompress_ctx(decoder_.get(), packed_[field].data(), column_size() + BLOSC2_MAX_OVERHEAD,
                                    column_.data(), column_size()));
      for (std::size_t row = 0; row < loaded_.size(); ++row) loaded_[row][field] = column_[row];
    }
  }

  std::string difference() const override {
    const auto same = [](const Body& body, const Floats& floats) { return body == std::bit_cast<Body>(floats); };
    return std::ranges::equal(source_, loaded_, same) ? "" : "a body differs";
  }
  void discard() override { loaded_ = {}; }

 private:
  static constexpr std::size_t fields = sizeof(Body) / sizeof(float);
  using Floats = std::array<float, fields>;
  using Context = std::unique_ptr<blosc2_context, decltype(&blosc2_free_ctx)>;

  static std::size_t checked(int size) {
    if (size <= 0) throw std::runtime_error("c-blosc2 failed");
    return static_cast<std::size_t>(size);
  }
  [[nodiscard]] std::int32_t column_size() const { return static_cast<std::int32_t>(column_.size() * sizeof(float)); }

  const std::vector<Body>& source_;
  std::vector<float> column_;
  std::array<std::vector<char>, fields> packed_;
  std::vector<Floats> loaded_;
  Context encoder_{nullptr, &blosc2_free_ctx};
  Context decoder_{nullptr, &blosc2_free_ctx};
};

template <class Body>
void run_scene(Suite& suite, const std::string& engine, std::vector<Body> (*simulate)(int), int ticks) {
  const std::string row = "physics/" + engine + "/" + std::to_string(ticks);
  if (!suite.options.selects(row)) return;
  const std::vector<Body> bodies = simulate(ticks);
  ecsnap::Snapshotter snap;
  snap.components().add<Body>("com.game.body.v1");
  ecsnap::World world;
  for (const Body& body : bodies) world.add(world.create(), body);
  using Side = Ours<ecsnap::World, workload::TypeList<Body>>;
  suite.run_row(
      row, [&] { return std::make_unique<Side>(snap, world, ecsnap::SaveOptions()); },
      [&] { return std::make_unique<BloscPeer<Body>>(bodies); }, {.size = 1.0}, 5);
}

// Each round goes from one of two ticks to the other.
template <class Body>
void run_scene_deltas(Suite& suite, const std::string& engine, std::vector<Body> (*simulate)(int), int ticks) {
  const std::string row = "delta/" + engine + "/" + std::to_string(ticks);
  if (!suite.options.selects(row)) return;
  std::array states = {simulate(ticks), simulate(ticks + 1)};
  ecsnap::Snapshotter snap;
  snap.components().add<Body>("com.game.body.v1");
  snap.threads() = 1;
  ecsnap::World world;
  for (const Body& body : states[0]) world.add(world.create(), body);
  run_delta_row(suite, row, snap, world, [&] {
    std::swap(states[0], states[1]);
    world.each<Body>([&](ecsnap::Entity entity, Body& body) { body = states[0][entity.index]; });
  });
}

}  // namespace

void run_physics_section(Suite& suite) {
  suite.report.begin_section("Bodies of Box2D and Bullet, after so many ticks. Peer: c-blosc2, with shuffle and zstd.");
  for (const int ticks : {60, 240}) {
    run_scene(suite, "box2d", &physics::box2d_pyramids, ticks);
    run_scene(suite, "bullet", &physics::bullet_stacks, ticks);
  }
  suite.report.begin_section("The delta of one tick of those bodies. Peers: as for the moving world.");
  for (const int ticks : {60, 240}) {
    run_scene_deltas(suite, "box2d", &physics::box2d_pyramids, ticks);
    run_scene_deltas(suite, "bullet", &physics::bullet_stacks, ticks);
  }
}

}  // namespace bench
