// Never built: refused.cmake checks that each of these gives one error, which names the way out.
#include <ecsnap/formatters/standard_types.hpp>
#include <functional>

// These two compile with release 1.0, so they are warnings, which this run makes errors. They come first, since g++ may
// pass over a warning after an error.
struct Reward {
  int kind;
  union {
    int count;
    double amount;
  };
};
ECSNAP_FIELDS(Reward, kind, count);  // error: only a part of a union

union Word {
  char letter;
  int number;
};
ECSNAP_FIELDS(Word, letter);  // error: only a part of a union

struct Forgotten {
  int a;
  char b;
  char c;  // It lies in what would be padding.
};
ECSNAP_FIELDS(Forgotten, a, b);  // error: missing from ECSNAP_FIELDS

struct Wrapped {
  int a;
  std::optional<std::string> b;
};
ECSNAP_FIELDS(Wrapped, a);  // error: missing from ECSNAP_FIELDS

struct Base {
  int a;
};
struct Derived : Base {
  int b;
};
ECSNAP_FIELDS(Derived, b);  // error: missing from ECSNAP_FIELDS

struct Weapon {
  explicit Weapon(int first) : damage(first) {}
  int damage;
};
ECSNAP_FIELDS(Weapon, damage);
struct Armed {
  int a, b;
  Weapon weapon;
};
ECSNAP_FIELDS(Armed, a);  // error: missing from ECSNAP_FIELDS

struct Referring {
  int a;
  int& b;
};
ECSNAP_FIELDS(Referring, a);  // error: missing from ECSNAP_FIELDS

struct CountingEngine : std::mt19937 {
  int draws;
};
namespace entt {
enum class entity : unsigned {};
}

struct Unsupported {
  int* pointer;                    // error: raw pointer cannot be saved
  std::function<void()> callback;  // error: not described
  CountingEngine engine;           // error: not described
  std::vector<Weapon> weapons;     // error: specialise ecsnap::Factory
  const int constant;              // error: const or reference member
  entt::entity entity;             // error: include <ecsnap/entt.hpp>
};
ECSNAP_FIELDS(Unsupported, pointer, callback, engine, weapons, constant, entity);

const ecsnap::TypeInfo& used() { return ecsnap::type_info<Unsupported>(); }
