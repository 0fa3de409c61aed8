// An object has no owner, so it is known by its contents and by its holder: the row that first leads to it. Objects
// that agree in both are paired first, then those that have only moved, and then those that have only changed.
#include <algorithm>

#include "ecsnap/archive/detail/checksum.hpp"
#include "snapshots/world_match.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::uint32_t unpaired = UINT32_MAX;

struct ObjectSigns {
  std::uint64_t contents = 0;
  std::uint64_t holder = 0;
};

std::vector<ObjectSigns> signs_of(const std::deque<SectionMatch>& sections, SectionRows* SectionMatch::*side) {
  const SectionRows& objects = *(sections[section::shared].*side);
  std::vector<ObjectSigns> signs(objects.rows);
  Bytes masked;
  auto pointer = objects.pointers.begin();
  for (std::uint32_t row = 0; row < objects.rows; ++row) {
    const ByteSpan bytes = objects.side_of(row);
    masked.assign(bytes);
    for (; pointer != objects.pointers.end() && pointer->row == row; ++pointer)
      store(masked.data() + (pointer->at - bytes.data()), UINT32_MAX);
    signs[row].contents = checksum(masked, checksum(objects.shape_of(row)));
  }
  for (std::uint64_t number = section::first_pool; number < sections.size(); ++number) {
    const SectionRows& pool = *(sections[static_cast<std::size_t>(number)].*side);
    for (const auto [row, at] : pool.pointers) {
      const std::uint32_t object = load<std::uint32_t>(at) - 1;
      if (object < signs.size() && signs[object].holder == 0)
        signs[object].holder = number << 32 | (pool.has_owners ? pool.owners.number(row) : 0);
    }
  }
  // Those that only objects point to follow the one that a row does.
  for (std::size_t row = 1; row < signs.size(); ++row)
    if (signs[row].holder == 0) signs[row].holder = signs[row - 1].holder;
  return signs;
}

class ObjectPairs {
 public:
  explicit ObjectPairs(const std::deque<SectionMatch>& sections)
      : before_(signs_of(sections, &SectionMatch::before)),
        after_(signs_of(sections, &SectionMatch::after)),
        taken_(before_.size()),
        sources_(after_.size(), unpaired) {}

  template <class Key>
  void pair_by(Key key) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> waiting;
    for (std::uint32_t row = 0; row < before_.size(); ++row)
      if (!taken_[row]) waiting.emplace_back(key(before_[row]), row);
    std::ranges::sort(waiting);
    std::vector<std::uint32_t> passed(waiting.size());  // For the first of each key, how many with it are taken.
    const auto first_waiting = [&](std::uint64_t wanted) {
      const auto first =
          static_cast<std::size_t>(std::ranges::lower_bound(waiting, std::pair(wanted, 0U)) - waiting.begin());
      for (; first < waiting.size() && first + passed[first] < waiting.size(); ++passed[first]) {
        const auto [found, row] = waiting[first + passed[first]];
        if (found != wanted) break;
        if (!taken_[row]) return row;
      }
      return unpaired;
    };
    std::uint32_t next = 0;
    for (std::size_t row = 0; row < after_.size(); ++row) {
      std::uint32_t& source = sources_[row];
      const std::uint64_t wanted = key(after_[row]);
      const auto fits = [&](std::uint32_t one) {
        return one < before_.size() && !taken_[one] && key(before_[one]) == wanted;
      };
      // Among equals, the one that keeps the order.
      if (source == unpaired) source = fits(next) ? next : fits(next + 1) ? next + 1 : first_waiting(wanted);
      if (source == unpaired) continue;
      taken_[source] = true;
      next = source + 1;
    }
  }

  [[nodiscard]] Runs runs() const {
    Runs all;
    for (const std::uint32_t source : sources_) {
      if (source == unpaired) {
        all.add_fresh(1);
      } else {
        all.add_copy(source, 1);
      }
    }
    return all;
  }

 private:
  std::vector<ObjectSigns> before_;
  std::vector<ObjectSigns> after_;
  std::vector<bool> taken_;
  std::vector<std::uint32_t> sources_;
};

}  // namespace

Runs pair_objects(const std::deque<SectionMatch>& sections) {
  ObjectPairs pairs(sections);
  pairs.pair_by([](const ObjectSigns& one) { return one.contents + one.holder * 0x9E37'79B9'7F4A'7C15ULL; });
  pairs.pair_by([](const ObjectSigns& one) { return one.contents; });
  pairs.pair_by([](const ObjectSigns& one) { return one.holder; });
  return pairs.runs();
}

}  // namespace ecsnap::detail
