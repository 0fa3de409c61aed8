// Deltas and journals. Their checksums would stop nearly every changed input, so the targets start behind those.
#include <fstream>
#include <random>

#include "delta_parts.hpp"
#include "promises.hpp"
#include "snapshots/journal_file.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

const std::vector<Snapshot>& sample_states() {
  static const std::vector<Snapshot> states = [] {
    const Snapshotter snap = first_release();
    std::vector<Snapshot> all;
    for (World& world : sample_worlds()) {
      all.push_back(expect(snap.capture(world), "a sample is captured"));
      if (world.size() != 0) world.destroy(world.entities().at(world.entities().live()[0]));
      world.add(world.create(), Place{1, 2});
      all.push_back(
          expect(snap.capture(world, {.attachments = {{"a", std::string("bytes")}}}), "a sample is captured"));
    }
    return all;
  }();
  return states;
}

void expect_exact_delta(const Snapshot& before, const Snapshot& after) {
  const Result<Delta> delta = Delta::between(before, after, small_limits);
  if (!delta) return expect_refusal(delta.error());
  const Result<Snapshot> rebuilt = expect(Delta::read(delta->bytes()), "a delta is read").patch(before);
  expect(expect(state_id(expect(rebuilt, "a delta patches its base")), "a result has an id") == delta->result_id(),
         "a delta is exact");
}

}  // namespace

// The first byte chooses the base, and the rest is the body.
bool run_delta(std::string_view input) {
  if (input.size() < 2) return false;
  const Snapshot& base = sample_states()[static_cast<std::uint8_t>(input[0]) % sample_states().size()];
  detail::Bytes stored;
  detail::put_varint(stored, input.size() - 1);
  detail::put_varint(stored, input.size() - 1);
  detail::put_varint(stored, 0);
  stored.append(detail::bytes_of(input.substr(1)));
  const auto data = std::make_shared<detail::SnapshotData>();
  if (const Result<void> made = detail::apply_edits(detail::data_of(base), stored, small_limits, *data); !made) {
    expect_refusal(made.error());
    return false;
  }
  const Snapshot result(data);
  expect_exact_delta(base, result);
  expect_exact_delta(result, base);
  static const Snapshotter snap = first_release();
  World world;
  expect(snap.restore(world, base), "a sample loads");
  const std::string before = saved(snap, world);
  const LoadOptions options{.limits = small_limits, .in_place = true};
  if (const auto loaded = snap.restore(world, result, options); !loaded) {
    expect_refusal(loaded.error());
    expect(saved(snap, world) == before, "a failed restore changes nothing");
    return false;
  }
  World whole;
  expect(snap.restore(whole, result), "what loads in place loads whole");
  expect(saved(snap, world) == saved(snap, whole), "a restore in place gives what a whole one does");
  return true;
}

std::vector<std::string> delta_seeds() {
  const std::vector<Snapshot>& states = sample_states();
  std::vector<std::string> seeds = {"no edits"};
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const std::size_t other : {i ^ 1, (i + 2) % states.size()}) {
      detail::Bytes stored;
      expect(detail::write_edits(detail::data_of(states[i]), detail::data_of(states[other]), {}, stored),
             "samples have a delta");
      detail::Budget budget({});
      detail::BareReader body;
      expect(body.open(stored, budget), "a body is read");
      seeds.push_back(static_cast<char>(i) + std::string(detail::text_of(body.in.take(body.in.left()))));
    }
  }
  return seeds;
}

// Each three bytes are a step: a frame of a sample, a cut, a changed byte, or a copy of earlier bytes.
bool run_journal(std::string_view input) {
  static const auto path =
      std::filesystem::temp_directory_path() / ("ecsnap-fuzz-" + std::to_string(std::random_device()()));
  static const auto out = std::filesystem::path(path) += "-out";
  const detail::ScopeExit tidy([] {
    std::error_code ignored;
    for (const auto& file : {path, out}) std::filesystem::remove(file, ignored);
  });
  const std::vector<Snapshot>& states = sample_states();
  detail::Bytes file;
  detail::JournalEnd end = detail::JournalEnd::start(file);
  const Snapshot* last = states.data();
  for (input = input.substr(0, 36); input.size() >= 3; input.remove_prefix(3)) {
    const auto [step, low, high] = std::array<std::size_t, 3>{
        static_cast<std::uint8_t>(input[0]), static_cast<std::uint8_t>(input[1]), static_cast<std::uint8_t>(input[2])};
    const std::size_t place = (low + 256 * high) % file.size();
    const Snapshot& state = states[low % states.size()];
    const detail::FrameHeader header{step % 8 == 0, true, static_cast<Tick>(high) - 9};
    switch (step % 8) {
      case 0: end.add_frame(header, detail::bytes_of(saved(state, Codec::zstd)), {}, file); break;
      case 1:
        end.offset = place + 1;
        file.resize(place + 1);
        break;
      case 2: file[place] ^= static_cast<std::byte>(1 + step / 8); break;
      case 3: file.append(detail::bytes_of(std::string(detail::text_of(file).substr(place)))); break;
      default:
        end.add_frame(header, expect(Delta::between(*last, state), "samples have a delta").bytes(),
                      detail::bytes_of(input), file);
    }
    if (step % 8 == 0 || (step % 8 > 3 && step < 224)) last = &state;
  }
  std::ofstream(path, std::ios::binary) << detail::text_of(file);

  const auto read_all = [](const std::filesystem::path& journal) -> Result<void> {
    Result<JournalReader> reader = JournalReader::open(journal, small_limits);
    if (!reader) return failure(reader.error());
    for (const JournalFrame& frame : reader->frames()) {
      const Result<Snapshot> state = reader->snapshot(frame.tick);
      if (!state) return failure(state.error());
      const auto is_same = [&](const Snapshot& one) { return state_id(one).value() == state_id(*state).value(); };
      expect(std::ranges::any_of(sample_states(), is_same), "a tick is one that was written");
    }
    return {};
  };
  if (const auto salvaged = salvage_journal(path, out, small_limits)) {
    expect(read_all(out), "what is salvaged can be read");
  } else {
    expect_refusal(salvaged.error());
  }
  const Result<void> read = read_all(path);
  if (!read) expect_refusal(read.error());
  return read.has_value();
}

std::vector<std::string> journal_seeds() {
  using namespace std::string_literals;
  const std::string whole = "\0\0\1\4\1\2\4\2\3\0\3\4\4\2\5"s;
  return {whole, whole + "\1\377\377", whole + "\2\60\0"s, whole + "\3\30\0"s, "\4\1\1"};
}

}  // namespace ecsnap::fuzz
