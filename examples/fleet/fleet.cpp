// A simulation under MPI, with one world for each rank. Its checkpoint is collective and atomic, and it restarts on any
// number of ranks.
//
//     mpirun -n 4 ecsnap_fleet checkpoints 100
//
// The boats of one harbour are always on one rank, so they refer to it by a plain Entity. A boat's partner may be on
// any rank, so that is a Link. A checkpoint has a file for each harbour, and a rank reads only those of its own
// harbours.
#include <mpi.h>

#include <csignal>
#include <cstdlib>
#include <ecsnap/ecsnap.hpp>
#include <iostream>
#include <numeric>
#include <random>
#include <unordered_map>

namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t harbours = 12;
constexpr std::uint64_t boats = 2400;
constexpr std::uint64_t steps_between_checkpoints = 10;

/// Harbours have the first numbers, and boats the rest.
struct Id {
  std::uint64_t number = 0;
};
ECSNAP_FIELDS(Id, number);

struct Harbour {
  std::uint64_t tolls = 0;
};
ECSNAP_FIELDS(Harbour, tolls);

struct Boat {
  std::uint64_t cargo = 0;
  ecsnap::Entity home;
  ecsnap::Link partner;
};
ECSNAP_FIELDS(Boat, cargo, home, partner);

/// A resource, which is the same on every rank.
struct Season {
  std::uint64_t step = 0;
  std::minstd_rand weather;
};
ECSNAP_FIELDS(Season, step, weather);

template <class T>
T or_throw(ecsnap::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  return std::move(*result);
}

ecsnap::Link boat_numbered(std::uint64_t any) { return ecsnap::Link(harbours + any % boats); }

class Rank {
 public:
  explicit Rank(fs::path folder) : folder_(std::move(folder)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    snap_.components().add<Id>("com.example.id.v1").as_key("number");
    snap_.components().add<Harbour, Boat, Season>("com.example.harbour.v1", "com.example.boat.v1",
                                                  "com.example.season.v1");
    snap_.threads() = 1;  // The ranks fill the cores.
  }

  [[nodiscard]] std::uint64_t step() const { return world_.resource<Season>()->step; }

  void start() {
    const auto committed = snap_.merge(world_, folder_ / "commit.snap", {.merge_resources = true});
    if (!committed && committed.error().code != ecsnap::ErrorCode::not_found)
      throw std::runtime_error(committed.error().message());
    if (!committed) world_.set_resource(Season{});
    for (const std::uint64_t harbour : own_harbours()) {
      if (committed) {
        or_throw(snap_.merge(world_, file_of(harbour)));
      } else {
        found(harbour);
      }
    }
  }

  void advance() {
    const std::unordered_map<ecsnap::Link, std::uint64_t> cargoes = exchange_cargoes();
    Season& season = *world_.resource<Season>();
    const std::uint64_t wind = season.weather();
    world_.each<Boat>([&](ecsnap::Entity, Boat& boat) {
      boat.cargo = (boat.cargo * 31 + cargoes.at(boat.partner) + wind) % 1'000'003;
      world_.get<Harbour>(boat.home)->tolls += boat.cargo % 7;
      if (boat.cargo % 5 == 0) boat.partner = boat_numbered(boat.cargo);
    });
    ++season.step;
  }

  // Until commit.snap is replaced, which is atomic, a restart takes the checkpoint before.
  void checkpoint(bool dies) {
    for (const std::uint64_t harbour : own_harbours()) {
      const ecsnap::Entity home = keys_.find(ecsnap::Link(harbour));
      std::vector members{home};
      world_.each<Boat>([&](ecsnap::Entity entity, const Boat& boat) {
        if (boat.home == home) members.push_back(entity);
      });
      const ecsnap::Subset part = ecsnap::Subset{}.entities(members).without_resources().compact();
      or_throw(snap_.save(world_, file_of(harbour), {.subset = part}));
      if (dies) std::raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
      const ecsnap::Subset resources = ecsnap::Subset{}.entities(std::vector<ecsnap::Entity>()).compact();
      or_throw(snap_.save(world_, folder_ / "commit.snap", {.subset = resources}));
      fs::remove_all(folder_ / std::to_string(step() - steps_between_checkpoints));
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }

  /// Gives a sum that does not depend on where an entity is.
  [[nodiscard]] std::uint64_t result() const {
    std::uint64_t sum = 0;
    world_.each<Id, Boat>([&](ecsnap::Entity, const Id& id, const Boat& boat) { sum += id.number * boat.cargo; });
    world_.each<Id, Harbour>(
        [&](ecsnap::Entity, const Id& id, const Harbour& one) { sum += (id.number + 1) * one.tolls; });
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  int rank = 0;

 private:
  [[nodiscard]] std::vector<std::uint64_t> own_harbours() const {
    std::vector<std::uint64_t> own;
    for (int harbour = rank; harbour < static_cast<int>(harbours); harbour += ranks_)
      own.push_back(static_cast<std::uint64_t>(harbour));
    return own;
  }
  [[nodiscard]] fs::path file_of(std::uint64_t harbour) const {
    return folder_ / std::to_string(step()) / ("harbour-" + std::to_string(harbour) + ".snap");
  }

  void found(std::uint64_t harbour) {
    const ecsnap::Entity home = world_.create();
    world_.add(home, Id{harbour});
    world_.add<Harbour>(home);
    for (std::uint64_t number = harbours + harbour; number < harbours + boats; number += harbours) {
      const ecsnap::Entity boat = world_.create();
      world_.add(boat, Id{number});
      world_.add(boat, Boat{number, home, boat_numbered(number * 7919)});
    }
  }

  // For brevity every rank learns of every boat, and not only of its partners.
  [[nodiscard]] std::unordered_map<ecsnap::Link, std::uint64_t> exchange_cargoes() const {
    std::vector<std::uint64_t> by_number(harbours + boats);
    world_.each<Id, Boat>(
        [&](ecsnap::Entity, const Id& id, const Boat& boat) { by_number[id.number] = boat.cargo + 1; });
    MPI_Allreduce(MPI_IN_PLACE, by_number.data(), static_cast<int>(by_number.size()), MPI_UINT64_T, MPI_SUM,
                  MPI_COMM_WORLD);
    std::unordered_map<ecsnap::Link, std::uint64_t> cargoes;
    for (std::uint64_t number = 0; number < by_number.size(); ++number)
      if (by_number[number] != 0) cargoes.emplace(number, by_number[number] - 1);
    return cargoes;
  }

  fs::path folder_;
  int ranks_ = 1;
  ecsnap::Snapshotter snap_;
  ecsnap::World world_;
  ecsnap::Keys keys_{world_, snap_.components()};
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    if (argc != 3 && argc != 4)
      throw std::runtime_error("usage: ecsnap_fleet FOLDER LAST_STEP [STEP_AT_WHICH_RANK_2_DIES]");
    const std::uint64_t last_step = std::stoull(argv[2]);
    const std::uint64_t fatal_step = argc == 4 ? std::stoull(argv[3]) : 0;
    Rank own(argv[1]);
    own.start();
    if (own.rank == 0) std::cout << "starting after step " << own.step() << std::endl;
    while (own.step() < last_step) {
      own.advance();
      if (own.step() % steps_between_checkpoints == 0) own.checkpoint(own.rank == 2 && own.step() == fatal_step);
    }
    const std::uint64_t result = own.result();
    if (own.rank == 0) std::cout << "result " << result << '\n';
  } catch (const std::exception& error) {
    // This ends every rank, so a checkpoint that one of them could not write is never committed.
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
