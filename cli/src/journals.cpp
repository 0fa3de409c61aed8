#include "journals.hpp"

#include <algorithm>
#include <iostream>

#include "json_parts.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

std::string tick_json(std::optional<Tick> tick) { return tick ? json_number(*tick) : std::string(json_null); }

std::string frame_json(const JournalFrame& frame) {
  return JsonObject()
      .add("tick", json_number(frame.tick))
      .add("keyframe", json_bool(frame.keyframe))
      .add("offset", json_number(frame.offset))
      .add("bytes", json_number(frame.bytes))
      .add("extraBytes", json_number(frame.extra_bytes))
      .text();
}

std::string gap_json(const JournalSalvage::Gap& gap) {
  return JsonObject()
      .add("offset", json_number(gap.offset))
      .add("bytes", json_number(gap.bytes))
      .add("afterTick", tick_json(gap.after))
      .add("beforeTick", tick_json(gap.before))
      .text();
}

std::string ticks_text(std::span<const JournalFrame> frames) {
  const std::string count = counted(frames.size(), "tick", "ticks");
  return frames.empty() ? count : concat(count, ", from ", frames.front().tick, " to ", frames.back().tick);
}

std::string torn_text(const JournalReader& journal) {
  return concat(counted(journal.torn_bytes(), "byte follows", "bytes follow"), " the last whole frame");
}

bool has_tick(const JournalReader& journal, Tick tick) {
  return std::ranges::binary_search(journal.frames(), tick, {}, &JournalFrame::tick);
}

}  // namespace

Result<void> inspect_journal(const Input& file, bool as_json) {
  ECSNAP_TRY_VALUE(journal, JournalReader::open(file.path(), file.limits()));
  const std::span<const JournalFrame> frames = journal.frames();
  if (as_json) {
    std::cout << indented(JsonObject()
                              .add("kind", json_string("journal"))
                              .add("tornBytes", json_number(journal.torn_bytes()))
                              .add("frames", json_array(frames, frame_json))
                              .text())
              << '\n';
    return {};
  }
  std::cout << file.label() << ": ecsnap journal, " << ticks_text(frames) << '\n';
  std::uint64_t extra_bytes = 0;
  for (const bool keyframes : {true, false}) {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    for (const JournalFrame& frame : frames) {
      if (frame.keyframe != keyframes) continue;
      ++count;
      bytes += frame.bytes - frame.extra_bytes;
      extra_bytes += frame.extra_bytes;
    }
    std::cout << (keyframes ? counted(count, "keyframe", "keyframes") : counted(count, "delta", "deltas")) << " in "
              << counted(bytes, "byte", "bytes") << '\n';
  }
  if (extra_bytes != 0) std::cout << counted(extra_bytes, "byte", "bytes") << " of the game's own\n";
  if (journal.torn_bytes() != 0) std::cout << torn_text(journal) << '\n';
  if (!frames.empty()) std::cout << "--tick " << frames.back().tick << " shows what the newest holds\n";
  return {};
}

Result<std::string> verify_journal(const Input& file) {
  ECSNAP_TRY_VALUE(journal, JournalReader::open(file.path(), file.limits()));
  ProgressBar bar("checking");
  const auto progress = bar.callback();
  for (const JournalFrame& frame : journal.frames()) {
    ECSNAP_TRY_VALUE(state, journal.snapshot(frame.tick));
    if (const auto checked = ecsnap::verify(state, file.limits()); !checked)
      return failure(checked.error().within(concat("tick ", frame.tick)).within(file.label()));
    if (progress) progress(frame.offset, journal.frames().back().offset);
  }
  return concat("a journal of ", ticks_text(journal.frames()),
                journal.torn_bytes() == 0 ? "" : "; " + torn_text(journal));
}

Result<void> salvage_journal(const Input& file, const std::string& out, bool as_json) {
  if (out == "-" || out.ends_with(".json") || out.ends_with('/') || file.output_format())
    return fail(ErrorCode::invalid_argument,
                "a journal is salvaged into the file of another journal; convert a tick of that");
  ECSNAP_TRY(check_not_save(out, "journal"));
  ECSNAP_TRY_VALUE(result, ecsnap::salvage_journal(file.path(), path_from(out), file.limits()));
  if (as_json) {
    std::cout << JsonObject()
                     .add("complete", json_bool(result.gaps.empty()))
                     .add("framesKept", json_number(result.frames_kept))
                     .add("keyframesRepaired", json_number(result.keyframes_repaired))
                     .add("gaps", json_array(result.gaps, gap_json))
                     .text()
              << '\n';
    return {};
  }
  std::cout << "kept " << counted(result.frames_kept, "frame", "frames")
            << (result.gaps.empty() ? ", which is all\n" : "\n");
  if (result.keyframes_repaired != 0)
    std::cout << "repaired " << counted(result.keyframes_repaired, "keyframe", "keyframes") << '\n';
  for (const JournalSalvage::Gap& gap : result.gaps) {
    std::cout << "lost " << counted(gap.bytes, "byte", "bytes") << " at offset " << gap.offset
              << (gap.after ? concat(", after tick ", *gap.after) : "")
              << (gap.before ? concat(", before tick ", *gap.before) : "") << '\n';
  }
  return {};
}

Result<bool> diff_journals(const Input& a, const Input& b, const DiffRequest& request) {
  ECSNAP_TRY_VALUE(first, JournalReader::open(a.path(), a.limits()));
  ECSNAP_TRY_VALUE(second, JournalReader::open(b.path(), b.limits()));
  std::size_t common = 0;
  bool extras_differ = false;
  for (const JournalFrame& frame : first.frames()) {
    if (!has_tick(second, frame.tick)) continue;
    ++common;
    ECSNAP_TRY_VALUE(own_extra, first.extra(frame.tick));
    ECSNAP_TRY_VALUE(other_extra, second.extra(frame.tick));
    if (own_extra != other_extra && !std::exchange(extras_differ, true))
      print_note(concat("the game's own bytes first differ at tick ", frame.tick));
    ECSNAP_TRY_VALUE(own, first.snapshot(frame.tick));
    ECSNAP_TRY_VALUE(other, second.snapshot(frame.tick));
    ECSNAP_TRY_VALUE(own_id, a.named(state_id(own, a.limits())));
    ECSNAP_TRY_VALUE(other_id, b.named(state_id(other, b.limits())));
    if (own_id == other_id) continue;
    ECSNAP_TRY(a.named(ecsnap::verify(own, a.limits(), ParentCycles::allow)));
    ECSNAP_TRY(b.named(ecsnap::verify(other, b.limits(), ParentCycles::allow)));
    ECSNAP_TRY_VALUE(own_view, a.view_of(own));
    ECSNAP_TRY_VALUE(other_view, b.view_of(other));
    ECSNAP_TRY_VALUE(count, diff_saves(own_view, other_view, [](const Difference&) { return false; },
                                       {.ignore_metadata = request.ignore_metadata}));
    if (count != 0) return print_differences(own_view, other_view, request, frame.tick);
  }
  if (common == 0) {
    return fail(ErrorCode::invalid_argument, "the journals have no tick in common: ", a.label(), " has ",
                ticks_text(first.frames()), ", and ", b.label(), " has ", ticks_text(second.frames()));
  }
  if (common != first.frames().size() || common != second.frames().size())
    print_note(concat("only the ", counted(common, "tick", "ticks"), " that both journals have ",
                      common == 1 ? "was" : "were", " compared"));
  if (request.as_json) std::cout << R"({"differences": [], "count": 0, "tick": null})" << '\n';
  return false;
}

}  // namespace ecsnap::cli
